#pragma once

#include <filesystem>
#include <openvino/core/any.hpp>

#include "tools/user_files/config_text.hpp"

namespace opennpu {

/// The properties in the file that a command's `-c` names.
struct ConfigFile : ConfigText {
    /// Throws `Error` as `ConfigText::parse` does. An empty path gives no entries.
    static ConfigFile read(const std::filesystem::path& path);

    ov::AnyMap properties() const;
    bool mentions_cache() const;
    /// A copy in which `more` replace the entries that have their keys.
    ConfigFile with(const std::vector<Entry>& more) const;
    /// A copy with the model cache off, for commands that must leave no trace. OpenVINO creates a cache's folder even
    /// when it only reads a property.
    ConfigFile without_cache() const;
    /// Whether the file sets this key to a spelling of true.
    bool turns_on(std::string_view key) const;
    /// Null if the file does not set this key.
    const Entry* find(std::string_view key) const;
    /// Adds the file and the line to a refusal that is about one of these keys. Any other is returned as it is.
    Error locate(const std::exception& refusal) const;
};

}  // namespace opennpu
