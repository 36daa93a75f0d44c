// Finding OpenVINO on this machine, without loading it.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/version.hpp"

namespace opennpu {

/// Its file, beside libopenvino.
inline constexpr const char* kIntelPlugin = "libopenvino_intel_npu_plugin.so";

/// LD_LIBRARY_PATH, our own folder, and the system's.
std::vector<std::filesystem::path> library_search_path();

/// From a name such as libopenvino.so.2651 or libopenvino.so.2026.5.1. Nothing for any other file.
std::optional<Version> release_in_name(const std::filesystem::path& library);

/// The newest libopenvino in a folder. Empty if it has none.
std::filesystem::path openvino_in(const std::filesystem::path& folder);

/// The environment's own libopenvino: the newest in this process that can read an IR, or else the first on the disk,
/// in the order of docs/releases.md. Empty if there is none.
std::filesystem::path find_openvino();
/// The same, but it throws `Error` if there is none.
std::filesystem::path require_openvino();

}  // namespace opennpu
