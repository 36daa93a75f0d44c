// Reading and writing JSON. The header is slow to compile, so keep it out of files that include OpenVINO.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace opennpu {

using Json = nlohmann::ordered_json;

/// JSON that a person wrote. Comments and trailing commas are allowed, and 5.0 is the integer 5. A key that an object
/// repeats, in any letter case, is refused.
class JsonDocument {
public:
    static constexpr std::size_t kMostKeys = 1024;
    static constexpr std::size_t kDeepest = 32;

    /// Throws `Error` with the line and the column of a mistake. `subject` names the text there, as in "The profile".
    JsonDocument(std::string_view text, const std::string& subject);

    const Json& root() const { return root_; }
    /// The line on which `key` first appears as a key, in any letter case. Lines count from 1, which is also the
    /// answer for a key that does not appear.
    std::size_t line_of(std::string_view key) const;

private:
    class JsonBuilder;

    Json root_;
    std::map<std::string, std::size_t> lines_;
};

/// The value as indented text. It is all ASCII, so that text from a file cannot send commands to a terminal.
std::string json_text(const Json& value);

inline Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

}  // namespace opennpu
