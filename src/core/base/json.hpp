#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace opennpu {

using Json = nlohmann::ordered_json;

/// Reads JSON that a person wrote: comments are allowed, and a repeated key is refused rather than overwritten.
/// `subject` names the text in errors.
Json parse_json(std::string_view text, const std::string& subject);

/// The line on which `key` first appears as a key, counted from 1.
std::size_t line_of_key(std::string_view text, std::string_view key);

/// Indented, and all ASCII, so that foreign text in it cannot drive a terminal.
std::string json_text(const Json& value);

inline Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

}  // namespace opennpu
