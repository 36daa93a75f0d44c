#include "tools/user_files/fitting.hpp"

#include <fmt/core.h>

#include <cmath>
#include <openvino/core/partial_shape.hpp>

#include "base/error.hpp"
#include "tools/accuracy/tensor_values.hpp"

namespace opennpu {
namespace {

[[noreturn]] void refuse_value(double value, std::size_t index, ov::element::Type type) {
    throw Error(fmt::format("its element {} is {}, which the input's type, {}, cannot hold.", index, value,
                            type.get_type_name()),
                {}, "check that this is the file for that input, or round and clip its values.");
}

void require_integers_of(ov::element::Type type, const std::vector<double>& values) {
    const bool is_boolean = type == ov::element::boolean;
    const bool has_sign = type.is_signed() && !is_boolean;
    const double limit = std::ldexp(1, is_boolean ? 1 : static_cast<int>(type.bitwidth()) - (has_sign ? 1 : 0));
    for (std::size_t index = 0; index < values.size(); ++index) {
        const double value = values[index];
        if (value != std::trunc(value) || value >= limit || value < (has_sign ? -limit : 0)) {
            refuse_value(value, index, type);
        }
    }
}

ov::Shape without_ones(ov::Shape shape) {
    std::erase(shape, 1);
    return shape;
}

ov::Shape shape_for(const ov::PartialShape& wanted, const ov::Shape& given) {
    if (const auto shape = fitting_shape(wanted, given)) {
        return *shape;
    }
    const ov::Shape sizes = wanted.is_static() ? without_ones(wanted.to_shape()) : ov::Shape();
    const bool is_reordered = wanted.is_static() && std::ranges::is_permutation(sizes, without_ones(given));
    throw Error(fmt::format("its shape is {}, and the input's is {}.", given.to_string(), wanted.to_string()), {},
                is_reordered ? "the layouts differ, and the file does not name its axes. Transpose the array."
                             : "save an array of the input's shape, or change that with --shape.");
}

}  // namespace

std::optional<ov::Shape> fitting_shape(const ov::PartialShape& wanted, const ov::Shape& given) {
    ov::Shape batched = given;
    batched.insert(batched.begin(), 1);
    for (const ov::Shape& shape : {given, batched}) {
        if (wanted.compatible(shape)) {
            return shape;
        }
    }
    const bool has_same_sizes = wanted.is_static() && without_ones(wanted.to_shape()) == without_ones(given);
    return has_same_sizes ? std::optional(wanted.to_shape()) : std::nullopt;
}

ov::Tensor tensor_that_holds(ov::element::Type type, const ov::Shape& shape, const std::vector<double>& values) {
    if (!type.is_real()) {
        require_integers_of(type, values);
        return tensor_of(type, shape, values);
    }
    // OpenVINO refuses a value beyond the type's range in words of its own, so the largest is tried alone.
    const auto magnitude = [](double value) { return std::isfinite(value) ? std::abs(value) : 0; };
    if (const auto largest = std::ranges::max_element(values, {}, magnitude); largest != values.end()) {
        try {
            if (std::isfinite(*largest) && !std::isfinite(values_of(tensor_of(type, {}, {*largest}))[0])) {
                refuse_value(*largest, largest - values.begin(), type);
            }
        } catch (const ov::Exception&) {
            refuse_value(*largest, largest - values.begin(), type);
        }
    }
    return tensor_of(type, shape, values);
}

ov::Tensor array_for(const ov::Output<const ov::Node>& port, ov::Tensor array) {
    const ov::element::Type type = port.get_element_type();
    const ov::element::Type given = array.get_element_type();
    array.set_shape(shape_for(port.get_partial_shape(), array.get_shape()));
    if (type == given || type.is_dynamic()) {
        return array;
    }
    ov::Tensor converted = tensor_that_holds(type, array.get_shape(), values_of(array));
    // The values have passed through doubles, which round integers of 64 bits. Those that fit both types have the same
    // bits in both.
    if (type.is_integral() && given.is_integral() && type.size() == given.size() && type.bitwidth() == 64) {
        std::copy_n(static_cast<const char*>(array.data()), array.get_byte_size(),
                    static_cast<char*>(converted.data()));
    }
    return converted;
}

}  // namespace opennpu
