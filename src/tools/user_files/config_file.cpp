#include "tools/user_files/config_file.hpp"

#include <algorithm>

#include "os/files.hpp"
#include "plugin/properties/option.hpp"
#include "plugin/properties/value_types.hpp"

namespace opennpu {
namespace {

constexpr std::size_t kLargestConfig = std::size_t{1} << 20U;

/// OpenVINO's core takes either key, and passes it to a plugin as CACHE_DIR.
bool is_cache_location(const ConfigFile::Entry& entry) { return entry.key == "CACHE_DIR" || entry.key == "CACHE_PATH"; }

}  // namespace

ConfigFile ConfigFile::read(const std::filesystem::path& path) {
    const std::string text = path.empty() ? "" : read_text_file(path, "The config file", kLargestConfig);
    return {parse(text, path, [](const std::string& key) { return options_desc().find(key) != nullptr; })};
}

ov::AnyMap ConfigFile::properties() const {
    ov::AnyMap map;
    for (const Entry& entry : entries) {
        map[entry.key] = entry.value;
    }
    return map;
}

bool ConfigFile::mentions_cache() const { return std::ranges::any_of(entries, is_cache_location); }

ConfigFile ConfigFile::with(const std::vector<Entry>& more) const {
    ConfigFile copy = *this;
    for (const Entry& entry : more) {
        std::erase_if(copy.entries, [&](const Entry& earlier) { return earlier.key == entry.key; });
        copy.entries.push_back(entry);
    }
    return copy;
}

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
    const Entry* entry = find(key);
    const ov::Any value = entry != nullptr ? kTypeOf<bool>.parse(entry->value) : ov::Any();
    return !value.empty() && value.as<bool>();
}

const ConfigFile::Entry* ConfigFile::find(std::string_view key) const {
    const auto found = std::ranges::find(entries, key, &Entry::key);
    return found != entries.end() ? &*found : nullptr;
}

Error ConfigFile::locate(const std::exception& refusal) const {
    const Error error = Error::from_exception(refusal);
    const Entry* entry = find(error.key());
    return entry != nullptr ? refusal_at(entry->line, error.reason(), error.hint()) : error;
}

}  // namespace opennpu
