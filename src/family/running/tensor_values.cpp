#include "family/running/tensor_values.hpp"

#include <cmath>
#include <openvino/op/constant.hpp>

namespace opennpu {

std::vector<double> values_of(const ov::Tensor& tensor) {
    return tensor.get_size() == 0 ? std::vector<double>() : ov::op::v0::Constant(tensor).cast_vector<double>();
}

ov::Tensor tensor_of(ov::element::Type type, const ov::Shape& shape, const std::vector<double>& values) {
    ov::Tensor tensor(type, shape);
    if (!values.empty()) {
        const ov::op::v0::Constant constant(type, shape, values);
        std::memcpy(tensor.data(), constant.get_data_ptr(), tensor.get_byte_size());
    }
    return tensor;
}

ov::Tensor random_tensor(ov::element::Type type, const ov::Shape& shape, std::mt19937_64& random) {
    std::vector<double> values(ov::shape_size(shape));
    for (double& value : values) {
        // Not a standard distribution, whose values differ between libraries.
        const double unit = std::ldexp(static_cast<double>(random() >> 11U), -53);
        value = type.is_real() ? unit : std::floor(unit * (type == ov::element::u8 ? 256 : 2));
    }
    return tensor_of(type, shape, values);
}

double largest_difference(const ov::Tensor& actual, const ov::Tensor& expected, bool against_peak) {
    constexpr double kInfinite = std::numeric_limits<double>::infinity();
    if (actual.get_shape() != expected.get_shape()) {
        return kInfinite;
    }
    const std::vector<double> got = values_of(actual);
    const std::vector<double> wanted = values_of(expected);
    double least_scale = 1;
    for (const double value : wanted) {
        least_scale = against_peak && std::isfinite(value) ? std::max(least_scale, std::abs(value)) : least_scale;
    }
    double largest = 0;
    for (std::size_t index = 0; index < got.size(); ++index) {
        if (got[index] != wanted[index] && !(std::isnan(got[index]) && std::isnan(wanted[index]))) {
            const double difference =
                std::abs(got[index] - wanted[index]) / std::max(least_scale, std::abs(wanted[index]));
            largest = std::isnan(difference) ? kInfinite : std::max(largest, difference);
        }
    }
    return largest;
}

}  // namespace opennpu
