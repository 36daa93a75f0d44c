// The file and the release of the libopenvino that this binary's calls reach at run time.
#pragma once

#include <openvino/core/version.hpp>

#include "base/version.hpp"
#include "os/shared_library.hpp"

namespace opennpu {

inline std::filesystem::path openvino_library() {
    return file_holding(reinterpret_cast<const void*>(&ov::get_openvino_version));
}

inline Version openvino_version() { return Version::of_build(ov::get_openvino_version().buildNumber); }

}  // namespace opennpu
