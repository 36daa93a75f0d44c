#include "tools/user_files/config_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

bool starts_comment(std::string_view text) {
    return text.starts_with('#') || text.starts_with(';') || text.starts_with("//");
}

std::string_view value_in(const ConfigText& file, std::string_view text, std::size_t line) {
    if (text.starts_with('"') || text.starts_with('\'')) {
        const std::size_t end = text.find(text[0], 1);
        const std::string_view after = end == std::string_view::npos ? "?" : trim(text.substr(end + 1));
        if (!after.empty() && !starts_comment(after)) {
            throw file.refusal_at(line, "a quote is not closed, or something follows it.",
                                  "put the whole value between two quotes.");
        }
        return text.substr(1, end - 1);
    }
    for (const std::string_view curly : {"\u201c", "\u201d", "\u201e", "\u2018", "\u2019"}) {
        if (text.starts_with(curly)) {
            throw file.refusal_at(line, "the value starts with a typographic quote.", "use plain quotes.");
        }
    }
    // Only a # that starts a word starts a comment, because paths may hold one.
    const auto all = words(text);
    const auto comment = std::ranges::find_if(all, [](auto word) { return word.starts_with('#'); });
    return comment == all.end() ? text : trim(text.substr(0, comment->data() - text.data()));
}

void parse_line(ConfigText& file, std::string_view text, std::size_t line) {
    if (text.empty() || starts_comment(text)) {
        return;
    }
    const std::string_view key = first_word(text.substr(0, text.find_first_of("=:")));
    std::string_view rest = trim(text.substr(key.size()));
    const bool has_sign = rest.starts_with('=') || rest.starts_with(':');
    rest = trim(rest.substr(has_sign ? 1 : 0));
    if (key.empty() || printable(key) != key || (!has_sign && (rest.empty() || rest.starts_with('#')))) {
        throw file.refusal_at(line, fmt::format("{} is not a key with a value.", quote(text)),
                              R"(write KEY VALUE, or KEY "" for an empty value.)");
    }
    file.entries.push_back({std::string(key), std::string(value_in(file, rest, line)), line});
}

void parse_lines(ConfigText& file, std::string_view text) {
    const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    std::size_t line = 0;
    for (const std::string_view content : split(text, ending)) {
        parse_line(file, trim(content), ++line);
    }
}

/// Takes the properties at the top level and those under the name of an NPU. Those of other devices are skipped.
void parse_object(ConfigText& file, const Json& object, const JsonDocument& document, bool is_top) {
    for (const auto& entry : object.items()) {
        const Json& value = entry.value();
        const std::size_t line = document.line_of(entry.key());
        if (is_top && value.is_object()) {
            if (const std::string device = to_upper(entry.key()); device == "NPU" || device.starts_with("NPU.")) {
                parse_object(file, value, document, /*is_top=*/false);
            }
        } else if (value.is_string() || value.is_number() || value.is_boolean()) {
            file.entries.push_back({entry.key(), value.is_string() ? value.get<std::string>() : value.dump(), line});
        } else {
            throw file.refusal_at(
                line, fmt::format("the value of {} is not text, a number, true or false.", quote(entry.key())),
                "write it as text.");
        }
    }
    if (is_top && file.entries.empty() && !object.empty() && !object.contains("NPU")) {
        throw file.refusal_at(1, "it has properties only for other devices.", R"(put the NPU's under "NPU".)");
    }
}

bool is_json(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
        if (const std::string_view content = trim(line); !content.empty() && !starts_comment(content)) {
            return content.starts_with('{') || content.starts_with("/*");
        }
    }
    return false;
}

}  // namespace

ConfigText ConfigText::parse(std::string_view text, const std::filesystem::path& path,
                             bool (*is_known)(const std::string&)) {
    ConfigText file{path};
    if (is_json(text)) {
        const JsonDocument document(text, "The config file " + quote(path.string()));
        parse_object(file, document.root(), document, /*is_top=*/true);
    } else {
        parse_lines(file, text);
    }
    for (Entry& entry : std::exchange(file.entries, {})) {
        if (is_known(to_upper(entry.key))) {
            entry.key = to_upper(entry.key);
        }
        std::erase_if(file.entries, [&](const Entry& earlier) { return earlier.key == entry.key; });
        file.entries.push_back(entry);
        if (file.entries.size() > JsonDocument::kMostKeys) {
            throw file.refusal_at(entry.line,
                                  fmt::format("it has more than the limit of {} keys.", JsonDocument::kMostKeys),
                                  "check that it is the right file.");
        }
    }
    return file;
}

std::string ConfigText::text() const {
    std::set<std::string> lines;
    for (const Entry& entry : entries) {
        lines.insert(printable(entry.key + "=" + entry.value));
    }
    return join(lines, "\n");
}

Error ConfigText::refusal_at(std::size_t line, const std::string& why, const std::string& hint) const {
    return Error(fmt::format("{} {} was refused.", kind, quote(path.string())), fmt::format("line {}: {}", line, why),
                 hint);
}

}  // namespace opennpu
