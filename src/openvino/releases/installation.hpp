// Finds OpenVINO on this machine without loading it. Nothing is cached, so each call looks at the disk.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/version.hpp"

namespace opennpu {

/// The file name of Intel's own NPU plugin, which lies beside libopenvino.
inline constexpr const char* kIntelPlugin = "libopenvino_intel_npu_plugin.so";

/// The folders in which to look for a library: those of LD_LIBRARY_PATH, our own, and the system's.
std::vector<std::filesystem::path> library_search_path();

/// The release in a file name such as libopenvino.so.2651 or libopenvino.so.2026.5.1. Nothing for any other file.
std::optional<Version> release_in_name(const std::filesystem::path& library);

/// The newest libopenvino in a folder. Empty if it has none.
std::filesystem::path openvino_in(const std::filesystem::path& folder);

/// The libopenvino to use: the newest in this process that can read an IR, or else the first on the disk, in the order
/// of docs/releases.md. Empty if there is none.
std::filesystem::path find_openvino();
/// Like `find_openvino`, but throws `Error` if there is none.
std::filesystem::path require_openvino();

}  // namespace opennpu
