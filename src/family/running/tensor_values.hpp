// Tensors of any element type as plain numbers.
#pragma once

#include <openvino/runtime/tensor.hpp>
#include <random>

namespace opennpu {

std::vector<double> values_of(const ov::Tensor& tensor);
ov::Tensor tensor_of(ov::element::Type type, const ov::Shape& shape, const std::vector<double>& values);

/// Real numbers from 0 to 1, bytes of any value, and other integers 0 or 1, which suit both indices and masks.
ov::Tensor random_tensor(ov::element::Type type, const ov::Shape& shape, std::mt19937_64& random);

/// The largest of |actual - expected| / max(1, |expected|). Infinite if the shapes differ, or if one alone is NaN.
/// `against_peak` divides by the largest expected value instead, since in f16 small results of large sums are coarse.
double largest_difference(const ov::Tensor& actual, const ov::Tensor& expected, bool against_peak);

}  // namespace opennpu
