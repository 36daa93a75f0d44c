#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opennpu {

/// The bytes of the white space that starts `text`, or 0. It includes what editors and web pages add unseen, such as a
/// no-break space or a byte-order mark.
std::size_t leading_blank(std::string_view text);
std::string_view trim(std::string_view text);
/// Up to the first white space.
std::string_view first_word(std::string_view text);
/// At most `size` bytes, without cutting a character.
std::string_view shortened(std::string_view text, std::size_t size);
std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

/// The pieces between separators, empty ones included. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The runs of characters between white space. They point into `text`.
std::vector<std::string_view> words(std::string_view text);

/// Whether `word` is in a list with single spaces between its words.
bool has_word(std::string_view list, std::string_view word);

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
    std::string text;
    std::string_view before;
    for (const auto& part : parts) {
        text.append(before).append(part);
        before = separator;
    }
    return text;
}

/// Spells out control characters, so that foreign text cannot drive a terminal.
std::string printable(std::string_view text);

/// The same, but line breaks stay.
std::string printable_lines(std::string_view text);

/// Foreign text as it appears in a message: printable, in quotes, and cut if it is very long.
std::string quote(std::string_view text);

/// The candidate that `typed` most likely meant, if one is close.
std::optional<std::string> nearest(std::string_view typed, const std::vector<std::string>& candidates);

/// "3.2 MiB".
std::string human_size(std::uint64_t bytes);

/// The whole of `text` as a number. Trailing characters and overflow give nothing.
template <std::integral T>
std::optional<T> parse_integer(std::string_view text, int base = 10) {
    T value{};
    const char* const last = text.data() + text.size();
    const auto [end, failure] = std::from_chars(text.data(), last, value, base);
    return failure == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

/// The text in a fixed-size C field, whether or not it is terminated.
template <class Field>
std::string from_field(const Field& field) {
    const std::string_view all(field.data(), field.size());
    return std::string(all.substr(0, all.find('\0')));
}

/// Fills a fixed-size C field, cutting the text if it has to.
template <class Field>
void to_field(Field& field, std::string_view text) {
    field[text.copy(field.data(), field.size() - 1)] = '\0';
}

/// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

}  // namespace opennpu
