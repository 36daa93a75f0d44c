#include "plugin/properties/option_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {

const Spelling* find_spelling(std::span<const Spelling> spellings, std::string_view text) {
    const auto found =
        std::ranges::find_if(spellings, [&](const Spelling& each) { return equal_ignoring_case(each.text, text); });
    return found != spellings.end() ? &*found : nullptr;
}

const Spelling* find_spelling(std::span<const Spelling> spellings, int value) {
    const auto found = std::ranges::find(spellings, value, &Spelling::value);
    return found != spellings.end() ? &*found : nullptr;
}

std::string describe_spellings(std::span<const Spelling> spellings) {
    std::vector<std::string_view> texts;
    for (const Spelling& each : spellings) {
        if (find_spelling(spellings, each.value) == &each) {
            texts.push_back(each.text);
        }
    }
    return alternatives(texts);
}

std::string alternatives(std::vector<std::string_view> words) {
    const std::string_view last = words.back();
    words.pop_back();
    return words.empty() ? std::string(last) : fmt::format("{} or {}", join(words, ", "), last);
}

bool is_plain_key(std::string_view key) {
    constexpr std::size_t kLongestKey = 256;
    constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
    return !key.empty() && key.size() <= kLongestKey && key[0] != '-' &&
           key.find_first_not_of(kLetters) == std::string_view::npos;
}

bool is_safe_in_flags(std::string_view text) {
    const auto is_unsafe = [](unsigned char letter) { return letter == '"' || letter < ' ' || letter == '\x7f'; };
    const auto has = [&](std::string_view section) { return text.find(section) != std::string_view::npos; };
    return std::ranges::none_of(text, is_unsafe) && !text.ends_with('\\') && !has("--config") && !has("--inputs_") &&
           !has("--outputs_");
}

std::string quoted_option(const std::string& key, const std::string& value) {
    return (std::ostringstream() << key << '=' << std::quoted(value)).str();
}

std::map<std::string, std::string> parse_quoted_options(std::string_view text) {
    std::map<std::string, std::string> options;
    std::istringstream items{std::string(text)};
    for (std::string key; std::getline(items >> std::ws, key, '=');) {
        if (key != first_word(key) || items.peek() != '"' || !(items >> std::quoted(options[key]))) {
            throw Error("The options are malformed.", fmt::format("{} has no value between quotes.", quote(key)),
                        R"(write KEY="value".)");
        }
    }
    return options;
}

}  // namespace opennpu
