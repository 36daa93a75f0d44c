// The one place that decides between this system's NPU and a virtual one.
#pragma once

#include "level_zero/wrappers/sources.hpp"

namespace opennpu {

/// Takes the values of OPENNPU_VIRTUAL and OPENNPU_COMPILER_LIBRARY, and the folder of the OpenVINO in use.
Sources choose_sources(const std::string& profile, const std::string& compiler_library,
                       const std::filesystem::path& openvino_folder);

}  // namespace opennpu
