#pragma once

#include <algorithm>
#include <functional>
#include <openvino/op/op.hpp>

namespace opennpu {

/// An operation that copies its input. OpenVINO's CPU plugin does not know the operation, so it neither folds nor fuses
/// across it, and the tensor is computed as the model has it.
class Barrier final : public ov::op::Op {
public:
    OPENVINO_OP("Barrier", "opennpu");

    /// A function that sees each copy during an inference, and may change it.
    using Visitor = std::function<void(ov::Tensor&)>;

    explicit Barrier(const ov::Output<ov::Node>& input, Visitor visitor = {})
        : Op({input}), visitor_(std::move(visitor)) {
        constructor_validate_and_infer_types();
    }

    void validate_and_infer_types() override {
        set_output_type(0, get_input_element_type(0), get_input_partial_shape(0));
    }
    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override {
        return std::make_shared<Barrier>(inputs.at(0), visitor_);
    }
    bool constant_fold(ov::OutputVector& /*outputs*/, const ov::OutputVector& /*inputs*/) override { return false; }
    bool has_evaluate() const override { return true; }
    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override {
        outputs[0].set_shape(inputs[0].get_shape());
        std::copy_n(static_cast<const std::uint8_t*>(inputs[0].data()), inputs[0].get_byte_size(),
                    static_cast<std::uint8_t*>(outputs[0].data()));
        if (visitor_) {
            visitor_(outputs[0]);
        }
        return true;
    }

private:
    Visitor visitor_;
};

}  // namespace opennpu
