// Converts a user's numbers to what an input takes, where that changes no meaning. Each function throws `Error` with
// only a reason and a hint.
#pragma once

#include <openvino/core/node_output.hpp>
#include <openvino/runtime/tensor.hpp>

namespace opennpu {

/// A real type may round the values. Any other loss is refused: a fraction, an overflow or a sign.
ov::Tensor tensor_that_holds(ov::element::Type type, const ov::Shape& shape, const std::vector<double>& values);

/// Gives the array the port's element type, and adds or drops axes of size 1 to fit its shape.
ov::Tensor array_for(const ov::Output<const ov::Node>& port, ov::Tensor array);

}  // namespace opennpu
