// An ov::Core whose "NPU" is a plugin of our choice, with nothing written into OpenVINO's own folder.
#pragma once

#include <filesystem>
#include <openvino/runtime/core.hpp>
#include <optional>

namespace opennpu {

enum class PluginChoice { OpenNpu, Intel };

/// The file for `ov::Core`'s constructor.
std::filesystem::path our_plugins_xml();

/// The same for Intel's plugin, which from now on finds this virtual NPU in place of the Level Zero loader.
/// One process can have one such profile. Throws `Error`.
std::filesystem::path intel_plugins_xml(const std::string& profile);

/// Without a profile OPENNPU_VIRTUAL decides; an empty one means real hardware.
ov::Core make_core(PluginChoice plugin, const std::optional<std::string>& profile);

/// RUNTIME_REQUIREMENTS; empty if the model has none.
std::string requirements_of(const ov::CompiledModel& compiled);

}  // namespace opennpu
