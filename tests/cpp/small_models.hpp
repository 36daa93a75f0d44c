// Shared by the tests, their helper programs and the benchmark.
#pragma once

#include <openvino/core/model.hpp>
#include <openvino/op/add.hpp>
#include <openvino/op/constant.hpp>

namespace opennpu::testing {

/// y = x + 1, with a weight for each element if `full_weights`.
inline std::shared_ptr<ov::Model> add_one(const ov::PartialShape& shape, bool full_weights = false) {
    const auto input = std::make_shared<ov::op::v0::Parameter>(ov::element::f32, shape);
    input->output(0).set_names({"x"});
    input->set_friendly_name("x");
    const auto ones =
        ov::op::v0::Constant::create(ov::element::f32, full_weights ? shape.to_shape() : ov::Shape{1}, {1});
    const auto sum = std::make_shared<ov::op::v1::Add>(input, ones);
    sum->output(0).set_names({"y"});
    sum->set_friendly_name("sum");
    return std::make_shared<ov::Model>(sum, ov::ParameterVector{input}, "add_one");
}

}  // namespace opennpu::testing
