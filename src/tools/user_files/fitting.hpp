// Converts a user's numbers to what an input takes, where that changes no meaning. Each function throws `Error` with
// only a reason and a hint.
#pragma once

#include <openvino/core/node_output.hpp>
#include <openvino/runtime/tensor.hpp>
#include <optional>

namespace opennpu {

/// A real type may round the values. Any other loss is refused: a fraction, an overflow or a sign.
ov::Tensor tensor_that_holds(ov::element::Type type, const ov::Shape& shape, const std::vector<double>& values);

/// `given`, with axes of size 1 added or dropped so that `wanted` allows it. Nothing if that cannot be done.
std::optional<ov::Shape> fitting_shape(const ov::PartialShape& wanted, const ov::Shape& given);

/// Gives the array the port's element type, and adds or drops axes of size 1 to fit its shape.
ov::Tensor array_for(const ov::Output<const ov::Node>& port, ov::Tensor array);

}  // namespace opennpu
