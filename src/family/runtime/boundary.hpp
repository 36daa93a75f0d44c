#pragma once

#include <openvino/core/except.hpp>

#include "core/base/error.hpp"

namespace opennpu {

/// Call it in a catch block. OpenVINO's own plugins, such as AUTO, catch nothing but `ov::Exception`.
std::exception_ptr current_as_openvino_exception();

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
