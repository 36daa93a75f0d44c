#pragma once

#include <openvino/runtime/core.hpp>

#include "openvino/plugin_abi/openvino_plugin.hpp"

namespace opennpu {

/// Reads a property as the application would, from the core that has loaded `plugin`. Empty if that core is gone.
///
/// An `ov::Core` holds only a shared pointer to its `ICore` (openvino/runtime/core.hpp), so the pointer is cast to one.
/// Calling the exported `get_property` spares us declaring `ICore`, whose virtual functions move between releases.
inline ov::Any property_of_core(const ov::IPlugin& plugin, const std::string& key) {
    const std::shared_ptr<ov::ICore> core = plugin.get_core();
    static_assert(sizeof(ov::Core) == sizeof(core));
    const void* const as_public = &core;
    return core ? static_cast<const ov::Core*>(as_public)->get_property(plugin.get_device_name(), key, {}) : ov::Any();
}

}  // namespace opennpu
