#pragma once

#include <openvino/core/version.hpp>

#include "core/base/shared_library.hpp"

namespace opennpu {

/// The file of the libopenvino that this binary's calls reach.
inline std::filesystem::path openvino_library() {
    return file_holding(reinterpret_cast<const void*>(&ov::get_openvino_version));
}

}  // namespace opennpu
