// Tensors of any element type as plain numbers.
#pragma once

#include <openvino/runtime/tensor.hpp>
#include <random>

#include "openvino/model/difference.hpp"

namespace opennpu {

ov::Tensor tensor_of(ov::element::Type type, const ov::Shape& shape, const std::vector<double>& values);

/// Real numbers from 0 to 1, bytes of any value, and other integers 0 or 1, which suit both indices and masks.
ov::Tensor random_tensor(ov::element::Type type, const ov::Shape& shape, std::mt19937_64& random);

}  // namespace opennpu
