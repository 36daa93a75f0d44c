#include "core/base/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace opennpu {

Json parse_json(std::string_view text, const std::string& subject) {
    constexpr int kDeepest = 32;
    const auto refusal = [&](const std::string& why) {
        return Error(subject + " is not valid JSON.", why, "correct the file.");
    };
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {  // The parser would stop there.
        throw refusal(fmt::format("line {}: it holds a zero byte.", 1 + std::count(text.begin(), &text[zero], '\n')));
    }
    std::vector<std::set<std::string>> open_objects;
    const auto inspect = [&](int depth, Json::parse_event_t event, const Json& parsed) {
        if (depth > kDeepest) {
            throw refusal(fmt::format("it nests deeper than the limit of {}.", kDeepest));
        }
        if (event == Json::parse_event_t::object_start) {
            open_objects.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            open_objects.pop_back();
        } else if (event == Json::parse_event_t::key) {
            const auto key = parsed.get<std::string>();
            if (!open_objects.back().insert(to_lower(key)).second) {
                throw refusal(fmt::format("line {}: {} is given twice.", line_of_key(text, key), quote(key)));
            }
        }
        return true;
    };
    try {
        return Json::parse(text, inspect, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw refusal(printable(message.substr(message.find("] ") + 2, 400)) + ".");
    }
}

std::size_t line_of_key(std::string_view text, std::string_view key) {
    const std::string lowered = to_lower(text);
    const std::string quoted = fmt::format("\"{}\"", to_lower(key));
    for (std::size_t at = lowered.find(quoted); at != std::string::npos; at = lowered.find(quoted, at + 1)) {
        if (trim(text.substr(at + quoted.size())).starts_with(':')) {
            return 1 + std::count(text.begin(), text.begin() + at, '\n');
        }
    }
    return 1;
}

std::string json_text(const Json& value) {
    return value.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace opennpu
