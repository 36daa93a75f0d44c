// The files that tell an ov::Core which plugin is "NPU".
#pragma once

#include <filesystem>

namespace opennpu {

enum class PluginChoice { OpenNpu, Intel };

/// The file for `ov::Core`'s constructor.
std::filesystem::path our_plugins_xml();

/// The same for Intel's plugin, which from now on finds this virtual NPU in place of the Level Zero loader.
/// One process can have one such profile. Throws `Error`.
std::filesystem::path intel_plugins_xml(const std::string& profile);

}  // namespace opennpu
