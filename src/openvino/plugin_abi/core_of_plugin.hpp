#pragma once

#include <openvino/runtime/core.hpp>

#include "openvino/plugin_abi/openvino_plugin.hpp"

namespace opennpu {

/// A property as the application would read it from the core that has loaded `plugin`. Empty if that core has gone.
///
/// An `ov::Core` is nothing but a shared pointer to an `ICore`. Its exported function spares us from declaring that
/// class, whose slots move between releases.
inline ov::Any property_of_core(const ov::IPlugin& plugin, const std::string& key) {
    const std::shared_ptr<ov::ICore> core = plugin.get_core();
    static_assert(sizeof(ov::Core) == sizeof(core));
    const void* const as_public = &core;
    return core ? static_cast<const ov::Core*>(as_public)->get_property(plugin.get_device_name(), key, {}) : ov::Any();
}

}  // namespace opennpu
