#include "base/error.hpp"

#include <system_error>
#include <utility>

#include "base/text.hpp"

namespace opennpu {
namespace {

std::string compose(std::string text, const std::string& detail, const std::string& hint) {
    if (!detail.empty()) {
        text += "\nDetail: " + detail;
    }
    if (!hint.empty()) {
        text += "\nHint: " + hint;
    }
    return text;
}

}  // namespace

Error::Error(std::string summary, std::string detail, std::string hint)
    : std::runtime_error(compose(summary, detail, hint)),
      summary_(std::move(summary)),
      detail_(std::move(detail)),
      hint_(std::move(hint)) {}

Error Error::from_text(std::string_view text) {
    const auto take_from = [&](std::string_view label) {
        const std::size_t at = text.rfind(label);
        std::string part(at == std::string_view::npos ? "" : text.substr(at + label.size()));
        text = text.substr(0, at);
        return part;
    };
    std::string hint = take_from("\nHint: ");
    std::string detail = take_from("\nDetail: ");
    return Error(std::string(text), std::move(detail), std::move(hint));
}

std::string Error::reason() const {
    const std::size_t stem = summary_.size() - (summary_.ends_with('.') ? 1 : 0);
    return detail_.empty() ? summary_ : summary_.substr(0, stem) + ": " + detail_;
}

std::string message_of(const std::exception& error) {
    std::vector<std::string_view> kept;
    for (const std::string_view line : split(error.what(), '\n')) {
        const bool is_location = line.starts_with("Exception from ") || line.starts_with("Check '");
        if (!(is_location && line.ends_with(':')) && !trim(line).empty()) {
            kept.push_back(line);
        }
    }
    return kept.empty() ? std::string(trim(error.what())) : join(kept, "\n");
}

std::string system_message(int code) { return std::generic_category().message(code); }

}  // namespace opennpu
