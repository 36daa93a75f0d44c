#pragma once

#include <shared_mutex>

#include "plugin/device/settings.hpp"

namespace opennpu {

/// The plugin's own properties, and the settings of each call. Thread-safe; readers do not wait for each other.
class PluginPropertyManager {
public:
    PluginPropertyManager();

    /// Applies every key or none.
    void set(const ov::AnyMap& changes);
    ov::Any get(const std::string& key, const ov::AnyMap& arguments) const;
    bool is_listed(const std::string& key, const ov::AnyMap& arguments) const;

    /// The plugin's settings under a call's arguments, which go no further than that call.
    Settings for_compile(const ov::AnyMap& arguments) const;
    /// The same, but it needs no compiler: compile-time options are dropped unread.
    Settings for_import(const ov::AnyMap& arguments) const;
    /// For the compile inside an import. Like the import, it refuses no compile-time option that this machine lacks.
    Settings for_portable_model(const ov::AnyMap& arguments) const;

private:
    std::shared_ptr<const Settings> snapshot() const;
    /// Throws `Error` unless each change names a key that can be set now.
    Settings changed(const Settings& old, const ov::AnyMap& changes, Origin origin, bool is_compile_or_import) const;
    /// With those of the arguments alone that select a machine.
    Settings on_machine_of(const Settings& current, const ov::AnyMap& arguments) const;
    Settings for_read(const Settings& current, const std::string& key, const ov::AnyMap& arguments) const;
    std::shared_ptr<Backend> backend_for(const Config& config) const;

    ForkSafe<> write_mutex_;
    mutable ForkSafe<std::shared_mutex> snapshot_mutex_;
    std::shared_ptr<const Settings> current_;

    mutable ForkSafe<> backends_mutex_;
    /// A machine lives for as long as a setting or a model uses it.
    mutable std::map<std::pair<std::string, std::string>, std::weak_ptr<Backend>> backends_;
};

}  // namespace opennpu
