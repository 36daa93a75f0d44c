// The one place that decides between this system's NPU and a virtual one.
#pragma once

#include "level_zero/wrappers/sources.hpp"

namespace opennpu {

/// `profile` and `compiler_library` are the values of OPENNPU_VIRTUAL and OPENNPU_COMPILER_LIBRARY, and may be empty.
/// `openvino_folder` holds the libopenvino in use. Nothing is opened yet.
Sources choose_sources(const std::string& profile, const std::string& compiler_library,
                       const std::filesystem::path& openvino_folder);

}  // namespace opennpu
