#pragma once

#include <openvino/core/except.hpp>
#include <openvino/runtime/intel_npu/properties.hpp>

#include "base/error.hpp"
#include "openvino/plugin_abi/release.hpp"

namespace opennpu {

/// Call it in a catch block. OpenVINO's own plugins, such as AUTO, catch nothing but `ov::Exception`.
std::exception_ptr current_as_openvino_exception();

/// A property's value as this release's Python binding can take it. Tools read every listed key, and stop at one
/// that raises.
inline ov::Any for_python(ov::Any value) {
    const bool is_unknown_there = (!OPENNPU_SINCE(2026, 2) && value.empty()) ||
                                  (!OPENNPU_SINCE(2026, 0) && value.is<ov::intel_npu::CompilerType>());
    if (is_unknown_there) {
        return value.empty() ? std::string() : value.as<std::string>();
    }
    return value;
}

/// Runs the body of a function that OpenVINO calls.
template <class Body>
decltype(auto) at_boundary(Body body) {
    try {
        return body();
    } catch (const std::exception&) {
        std::rethrow_exception(current_as_openvino_exception());
    }
}

}  // namespace opennpu
