#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace opennpu {

using Json = nlohmann::ordered_json;

/// JSON that a person wrote. Comments, trailing commas, no-break spaces and 5.0 for 5 are allowed, and a repeated key
/// is refused rather than overwritten.
class JsonDocument {
public:
    static constexpr std::size_t kMostKeys = 1024;
    static constexpr std::size_t kDeepest = 32;

    /// `subject` names the text in errors. Throws `Error`.
    JsonDocument(std::string_view text, const std::string& subject);

    const Json& root() const { return root_; }
    /// The line on which `key` first appears as a key, counted from 1.
    std::size_t line_of(std::string_view key) const;

private:
    Json root_;
    std::map<std::string, std::size_t> lines_;
};

/// Indented, and all ASCII, so that foreign text in it cannot drive a terminal.
std::string json_text(const Json& value);

inline Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

}  // namespace opennpu
