#include "intel_compiler/client/console.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"

namespace opennpu {
namespace {

/// Names the node in one of the compiler's source locations: `a", type = "Relu"}>["a"` gives its type and its name.
std::string node_in(const std::string& place) {
    constexpr std::string_view kType = R"(", type = ")";
    const std::size_t type = place.find(kType);
    const std::string rest = type == std::string::npos ? "" : place.substr(type + kType.size());
    return "the " + rest.substr(0, rest.find('"')) + " " + quote(place.substr(0, type));
}

std::string without_decoration(std::string line) {
    constexpr std::string_view kOpen = R"(loc(fused<{name = ")";
    constexpr std::string_view kClose = "])";
    for (std::size_t start = line.find(kOpen); start != std::string::npos; start = line.find(kOpen, start)) {
        const std::size_t end = line.find(kClose, start + kOpen.size());
        if (end == std::string::npos) {
            break;
        }
        const std::string node = node_in(line.substr(start + kOpen.size(), end - start - kOpen.size()));
        line.replace(start, end + kClose.size() - start, node);
        start += node.size();
    }
    std::string_view rest = trim(line);
    if (rest.starts_with("[ERROR] ")) {
        // A time and a bracketed source stand between that label and the message.
        rest.remove_prefix(std::min(rest.size(), rest.find(']', rest.find(']') + 1) + 1));
    }
    return std::string(trim(rest));
}

bool is_noise(std::string_view line) {
    constexpr std::array kStarts{"[WARNING]",   "[INFO]",
                                 "[DEBUG]",     "[TRACE]",
                                 "Failed Pass", "Exception from",
                                 "Check '",     "PLEASE submit",
                                 "Stack dump",  "Exception Code",
                                 "0x",          "#",
                                 "%",           "}",
                                 "\"",          "wine:"};
    return line.empty() || std::ranges::any_of(kStarts, [&](const char* start) { return line.starts_with(start); });
}

}  // namespace

std::string without_colours(std::string_view console) {
    std::string text;
    bool in_colour = false;
    for (const char letter : console) {
        in_colour = in_colour || letter == '\x1b';
        text.append(in_colour || letter == '\r' ? 0 : 1, letter);
        in_colour = in_colour && letter != 'm' && letter != '\n';
    }
    return text;
}

std::string reasons_in(std::string_view console) {
    constexpr std::size_t kMostReasons = 4;
    constexpr std::size_t kLongestLine = 4096;
    constexpr std::size_t kLongestReason = 400;
    std::vector<std::string> reasons;
    for (const std::string_view printed : split(console, '\n')) {
        const std::string line = without_decoration(without_colours(printed.substr(0, kLongestLine)));
        const std::string reason = printable(shortened(line, kLongestReason));
        const auto repeats = [&](const std::string& known) {
            return known.ends_with(reason) || reason.ends_with(known);
        };
        if (!is_noise(line) && std::ranges::none_of(reasons, repeats)) {
            // The last reason is always kept, since it may say how the compiler ended.
            reasons.resize(std::min(reasons.size(), kMostReasons - 1));
            reasons.push_back(reason);
        }
    }
    return join(reasons, "\n  ");
}

}  // namespace opennpu
