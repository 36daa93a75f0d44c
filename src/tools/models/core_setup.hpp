// An ov::Core whose "NPU" is a plugin of our choice, with nothing written into OpenVINO's own folder.
#pragma once

#include <openvino/runtime/core.hpp>
#include <optional>

#include "tools/machines/plugin_lists.hpp"

namespace opennpu {

/// Without a profile OPENNPU_VIRTUAL decides; an empty one means real hardware.
ov::Core make_core(PluginChoice plugin, const std::optional<std::string>& profile);

/// RUNTIME_REQUIREMENTS; empty if the model has none.
std::string requirements_of(const ov::CompiledModel& compiled);

}  // namespace opennpu
