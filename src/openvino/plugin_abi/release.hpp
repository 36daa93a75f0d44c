// Tells which OpenVINO release this file is being built for, and declares the property types that older ones lack.
#pragma once

#include <array>
#include <openvino/core/version.hpp>
#include <ostream>

#define OPENNPU_SINCE(year, minor) (OPENVINO_VERSION_MAJOR * 100 + OPENVINO_VERSION_MINOR >= (year)*100 + (minor))

// With these, a property has the same type on every release. `ov::Any` compares types by name, so the names must be
// those of the later releases.
// NOLINTBEGIN(readability-identifier-naming)
#if !OPENNPU_SINCE(2026, 0)
namespace ov::intel_npu {

enum class CompilerType { PLUGIN, DRIVER, PREFER_PLUGIN };

inline std::ostream& operator<<(std::ostream& out, CompilerType value) {
    return out << std::array{"PLUGIN", "DRIVER", "PREFER_PLUGIN"}.at(static_cast<std::size_t>(value));
}

}  // namespace ov::intel_npu
#endif

#if !OPENNPU_SINCE(2026, 2)
namespace ov {

enum class CompatibilityCheck { NOT_APPLICABLE, SUPPORTED, UNSUPPORTED };

inline std::ostream& operator<<(std::ostream& out, CompatibilityCheck value) {
    return out << std::array{"NOT_APPLICABLE", "SUPPORTED", "UNSUPPORTED"}.at(static_cast<std::size_t>(value));
}

}  // namespace ov
#endif
// NOLINTEND(readability-identifier-naming)
