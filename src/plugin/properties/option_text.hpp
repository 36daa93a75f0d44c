// The rules for the text of keys and values. They need no type of OpenVINO's, so they are built once for all families.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opennpu {

/// One way to write a value of an enumeration or of `bool`.
struct Spelling {
    constexpr Spelling(std::string_view spelled, auto meant) : text(spelled), value(static_cast<int>(meant)) {}

    std::string_view text;
    int value;
};

/// The spelling that matches `text` in any letter case, or the first one of `value`. Null if there is none.
const Spelling* find_spelling(std::span<const Spelling> spellings, std::string_view text);
const Spelling* find_spelling(std::span<const Spelling> spellings, int value);

/// The first spelling of each value, for a message: "LOW, MEDIUM or HIGH".
std::string describe_spellings(std::span<const Spelling> spellings);
/// "A, B or C". There must be at least one word.
std::string alternatives(std::vector<std::string_view> words);

/// Whether `key` can stand in front of "=" in a compiler's build flags.
bool is_plain_key(std::string_view key);
/// Whether `text` reaches a compiler as one value. Build flags have no escapes, and a compiler looks for the names of
/// their sections anywhere in them.
bool is_safe_in_flags(std::string_view text);

/// `KEY="value"`, with a backslash before each quote or backslash in the value.
std::string quoted_option(const std::string& key, const std::string& value);
/// Reads such items, with white space between them. Throws `Error` if one is malformed.
std::map<std::string, std::string> parse_quoted_options(std::string_view text);

}  // namespace opennpu
