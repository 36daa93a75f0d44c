#pragma once

#include <filesystem>
#include <openvino/core/any.hpp>

#include "base/error.hpp"

namespace opennpu {

/// A file of properties: lines of `KEY VALUE` or `KEY=VALUE`, or benchmark_app's JSON. See docs/command-line.md.
struct ConfigFile {
    struct Entry {
        std::string key;
        std::string value;
        std::size_t line = 0;
    };

    std::filesystem::path path;
    /// Each key once, with its last value.
    std::vector<Entry> entries;

    /// Throws `Error` with the file, the line and the cause. The values are not judged here.
    /// An empty path gives no entries.
    static ConfigFile read(const std::filesystem::path& path);
    static ConfigFile parse(std::string_view text, const std::filesystem::path& path);

    ov::AnyMap properties() const;
    bool mentions_cache() const;
    /// The same with the model cache off. OpenVINO creates a cache's folder even when it only reads a property.
    ConfigFile without_cache() const;
    /// Whether the file sets this key to a spelling of true.
    bool turns_on(std::string_view key) const;
    /// Null if the file does not set this key.
    const Entry* find(std::string_view key) const;
    /// The refusal, with the file and the line if it is about an entry.
    Error locate(const std::exception& refusal) const;
};

}  // namespace opennpu
