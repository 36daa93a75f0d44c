// The syntax of config files: lines of `KEY VALUE` or `KEY=VALUE`, or benchmark_app's JSON. docs/command-line.md
// describes both. `ConfigFile` gives the entries their meaning.
#pragma once

#include <filesystem>
#include <vector>

#include "base/error.hpp"

namespace opennpu {

struct ConfigText {
    struct Entry {
        std::string key;
        std::string value;
        std::size_t line = 0;
    };

    std::filesystem::path path;
    /// Each key once, with its last value.
    std::vector<Entry> entries;
    /// What a refusal calls the file.
    const char* kind = "The config file";

    /// `is_known` says whether a key in upper case is a property, which may then be written in any case. Throws `Error`
    /// with the file, the line and the cause. The values are not judged here.
    static ConfigText parse(std::string_view text, const std::filesystem::path& path,
                            bool (*is_known)(const std::string&));
    /// The keys and their values, in a form that is the same for the same properties in any order.
    std::string text() const;
    Error refusal_at(std::size_t line, const std::string& why, const std::string& hint) const;
};

}  // namespace opennpu
