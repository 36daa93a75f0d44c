#pragma once

#include <shared_mutex>

#include "plugin/device/settings.hpp"

namespace opennpu {

/// Holds the plugin's properties, and derives the settings of each call from them. A key or a value that is refused
/// throws `Error`. Thread-safe; readers do not wait for each other.
class PluginPropertyManager {
public:
    PluginPropertyManager();

    /// Applies every key or none.
    void set(const ov::AnyMap& changes);
    /// Of the `arguments`, only those that select the machine, the platform or the compiler change the answer.
    ov::Any get(const std::string& key, const ov::AnyMap& arguments) const;
    /// Whether SUPPORTED_PROPERTIES, read with these arguments, has the key.
    bool is_listed(const std::string& key, const ov::AnyMap& arguments) const;

    /// Whether a compile with these arguments is of a whole model that NPUW is to split.
    bool asks_for_npuw(const ov::AnyMap& arguments) const;
    /// The plugin's settings, overridden by a call's arguments for that call alone.
    Settings for_compile(const ov::AnyMap& arguments) const;
    /// As `for_compile`, but an import needs no compiler, so compile-time options are dropped without being checked.
    Settings for_import(const ov::AnyMap& arguments) const;
    /// For the compile of a portable model during an import. It keeps the compile-time options, but like the import,
    /// refuses none that this machine lacks.
    Settings for_portable_model(const ov::AnyMap& arguments) const;

private:
    using Snapshot = std::shared_ptr<const Settings>;

    Snapshot snapshot() const;
    /// Throws `Error` unless each change names a key that can be set now.
    Settings changed(const Settings& old, const ov::AnyMap& changes, Origin origin, bool is_compile_or_import) const;
    /// The plugin's settings, overridden by the arguments whose keys are `wanted`.
    Snapshot with_some(const ov::AnyMap& arguments, bool (*wanted)(std::string_view key)) const;
    /// The settings under the arguments that an import acts on. `for_compiler` receives the other arguments.
    Settings without_compiler(const ov::AnyMap& arguments, ov::AnyMap& for_compiler) const;
    std::shared_ptr<Backend> backend_for(const Config& config) const;

    ForkSafe<> write_mutex_;
    mutable ForkSafe<std::shared_mutex> snapshot_mutex_;
    Snapshot current_;

    mutable ForkSafe<> backends_mutex_;
    /// By OPENNPU_VIRTUAL and OPENNPU_COMPILER_LIBRARY. A backend lives for as long as a setting or a model uses it.
    mutable std::map<std::pair<std::string, std::string>, std::weak_ptr<Backend>> backends_;
};

}  // namespace opennpu
