#include "tools/user_files/config_file.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "plugin/properties/option.hpp"
#include "plugin/properties/value_types.hpp"

namespace opennpu {
namespace {

constexpr std::size_t kLargestConfig = std::size_t{1} << 20U;

Error refusal_at(const ConfigFile& file, std::size_t line, const std::string& why, const std::string& hint) {
    return Error(fmt::format("The config file {} was refused.", quote(file.path.string())),
                 fmt::format("line {}: {}", line, why), hint);
}

void add_entry(ConfigFile& file, std::string_view key, std::string_view value, std::size_t line) {
    const std::string upper = to_upper(key);
    const std::string name = options_desc().find(upper) != nullptr ? upper : std::string(key);
    std::erase_if(file.entries, [&](const ConfigFile::Entry& entry) { return entry.key == name; });
    file.entries.push_back({name, std::string(value), line});
    if (file.entries.size() > JsonDocument::kMostKeys) {
        throw refusal_at(file, line, fmt::format("it has more than the limit of {} keys.", JsonDocument::kMostKeys),
                         "check that it is the right file.");
    }
}

bool starts_comment(std::string_view text) {
    return text.starts_with('#') || text.starts_with(';') || text.starts_with("//") || text.starts_with("```");
}

std::string_view value_in(const ConfigFile& file, std::string_view text, std::size_t line) {
    if (text.starts_with('"') || text.starts_with('\'')) {
        const std::size_t end = text.find(text[0], 1);
        const std::string_view after = end == std::string_view::npos ? "?" : trim(text.substr(end + 1));
        if (!after.empty() && !starts_comment(after)) {
            throw refusal_at(file, line, "a quote is not closed, or something follows it.",
                             "put the whole value between two quotes.");
        }
        return text.substr(1, end - 1);
    }
    for (const std::string_view curly : {"\u201c", "\u201d", "\u201e", "\u2018", "\u2019"}) {
        if (text.starts_with(curly)) {
            throw refusal_at(file, line, "the value starts with a typographic quote.", "use plain quotes.");
        }
    }
    // A # inside a word is part of it, as in a path.
    const auto all = words(text);
    const auto comment = std::find_if(all.begin(), all.end(), [](auto word) { return word.starts_with('#'); });
    return comment == all.end() ? text : trim(text.substr(0, comment->data() - text.data()));
}

void parse_line(ConfigFile& file, std::string_view text, std::size_t line) {
    if (text.empty() || starts_comment(text)) {
        return;
    }
    const std::string_view key = first_word(text.substr(0, text.find_first_of("=:")));
    std::string_view rest = trim(text.substr(key.size()));
    const bool has_sign = rest.starts_with('=') || rest.starts_with(':');
    rest = trim(rest.substr(has_sign ? 1 : 0));
    if (key.empty() || printable(key) != key || (!has_sign && (rest.empty() || rest.starts_with('#')))) {
        throw refusal_at(file, line, fmt::format("{} is not a key with a value.", quote(text)),
                         R"(write KEY VALUE, or KEY "" for an empty value.)");
    }
    add_entry(file, key, value_in(file, rest, line), line);
}

void parse_lines(ConfigFile& file, std::string_view text) {
    const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    std::size_t line = 0;
    for (const std::string_view content : split(text, ending)) {
        parse_line(file, trim(content), ++line);
    }
}

/// Properties at the top, or under the name of a device. Those of other devices are not for us.
void parse_object(ConfigFile& file, const Json& object, const JsonDocument& document, bool is_top) {
    for (const auto& entry : object.items()) {
        const Json& value = entry.value();
        const std::size_t line = document.line_of(entry.key());
        if (is_top && value.is_object()) {
            if (const std::string device = to_upper(entry.key()); device == "NPU" || device.starts_with("NPU.")) {
                parse_object(file, value, document, /*is_top=*/false);
            }
        } else if (value.is_string() || value.is_number() || value.is_boolean()) {
            add_entry(file, entry.key(), value.is_string() ? value.get<std::string>() : value.dump(), line);
        } else {
            throw refusal_at(file, line,
                             fmt::format("the value of {} is not text, a number, true or false.", quote(entry.key())),
                             "write it as text.");
        }
    }
    if (is_top && file.entries.empty() && !object.empty() && !object.contains("NPU")) {
        throw refusal_at(file, 1, "it has properties only for other devices.", R"(put the NPU's under "NPU".)");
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

/// OpenVINO's core takes either key, and passes it to a plugin as CACHE_DIR.
bool is_cache_location(const ConfigFile::Entry& entry) { return entry.key == "CACHE_DIR" || entry.key == "CACHE_PATH"; }

}  // namespace

ConfigFile ConfigFile::read(const std::filesystem::path& path) {
    return path.empty() ? ConfigFile() : parse(read_text_file(path, "The config file", kLargestConfig), path);
}

ConfigFile ConfigFile::parse(std::string_view text, const std::filesystem::path& path) {
    ConfigFile file{path};
    if (is_json(text)) {
        const JsonDocument document(text, "The config file " + quote(path.string()));
        parse_object(file, document.root(), document, /*is_top=*/true);
    } else {
        parse_lines(file, text);
    }
    return file;
}

ov::AnyMap ConfigFile::properties() const {
    ov::AnyMap map;
    for (const Entry& entry : entries) {
        map[entry.key] = entry.value;
    }
    return map;
}

bool ConfigFile::mentions_cache() const { return std::any_of(entries.begin(), entries.end(), is_cache_location); }

ConfigFile ConfigFile::without_cache() const {
    ConfigFile copy = *this;
    for (Entry& entry : copy.entries) {
        if (is_cache_location(entry)) {
            entry.value.clear();
        }
    }
    return copy;
}

bool ConfigFile::turns_on(std::string_view key) const {
    return std::any_of(entries.begin(), entries.end(), [&](const Entry& entry) {
        const ov::Any value = entry.key == key ? kTypeOf<bool>.parse(entry.value) : ov::Any();
        return !value.empty() && value.as<bool>();
    });
}

const ConfigFile::Entry* ConfigFile::find(std::string_view key) const {
    const auto found =
        std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.key == key; });
    return found != entries.end() ? &*found : nullptr;
}

Error ConfigFile::locate(const std::exception& refusal) const {
    const Error error = Error::from_exception(refusal);
    const Entry* entry = find(error.key());
    return entry != nullptr ? refusal_at(*this, entry->line, error.reason(), error.hint()) : error;
}

}  // namespace opennpu
