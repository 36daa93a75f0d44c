// The value types of the private properties of Intel's NPU plugin, whose header no package ships. `ov::Any` compares
// types by name, so these names and namespaces must stay as Intel has them.
#pragma once

#include <array>
#include <ostream>

#include "openvino/plugin_abi/release.hpp"

namespace ov::intel_npu {

// NOLINTBEGIN(readability-identifier-naming)
enum class BatchMode { AUTO, COMPILER, PLUGIN };
enum class ProfilingType { MODEL, INFER };
enum class WSVersion { ONE_SHOT, ITERATIVE };
enum class ModelSerializerVersion { AUTO, ALL_WEIGHTS_COPY, NO_WEIGHTS_COPY };
// NOLINTEND(readability-identifier-naming)

// ov::Any prints a value through these.
inline std::ostream& operator<<(std::ostream& out, BatchMode value) {
    return out << std::array{"AUTO", "COMPILER", "PLUGIN"}.at(static_cast<std::size_t>(value));
}
inline std::ostream& operator<<(std::ostream& out, ProfilingType value) {
    return out << std::array{"MODEL", "INFER"}.at(static_cast<std::size_t>(value));
}
inline std::ostream& operator<<(std::ostream& out, WSVersion value) {
    return out << std::array{"ONE_SHOT", "ITERATIVE"}.at(static_cast<std::size_t>(value));
}
inline std::ostream& operator<<(std::ostream& out, ModelSerializerVersion value) {
    return out << std::array{"AUTO", "ALL_WEIGHTS_COPY", "NO_WEIGHTS_COPY"}.at(static_cast<std::size_t>(value));
}

}  // namespace ov::intel_npu
