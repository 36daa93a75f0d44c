// Makes tensors of any element type from plain numbers. `values_of` in difference.hpp is the inverse.
#pragma once

#include <openvino/runtime/tensor.hpp>
#include <random>

#include "openvino/model/difference.hpp"

namespace opennpu {

ov::Tensor tensor_of(ov::element::Type type, const ov::Shape& shape, const std::vector<double>& values);

/// Real numbers lie between 0 and 1, and bytes take any value. Other integers are 0 or 1, which suits both indices and
/// masks.
ov::Tensor random_tensor(ov::element::Type type, const ov::Shape& shape, std::mt19937_64& random);

}  // namespace opennpu
