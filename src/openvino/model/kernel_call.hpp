// How we run code of our own in the middle of a model. The CPU plugin does not know this operation, so it neither folds
// nor fuses across it, and calls its `evaluate` (OpenVINO's src/plugins/intel_cpu/src/nodes/reference.cpp).
#pragma once

#include <algorithm>
#include <functional>
#include <openvino/op/op.hpp>
#include <optional>

namespace opennpu {

/// An operation whose one output is computed by a function.
class KernelCall final : public ov::op::Op {
public:
    OPENVINO_OP("KernelCall", "opennpu");

    /// Fills `output`, which has its shape already. Inferences that run side by side call it from several threads.
    using Kernel = std::function<void(const ov::TensorVector& inputs, ov::Tensor& output)>;

    /// With a `shape`, the output is f32 of that shape. Without one, it has the type and the shape of the first input.
    KernelCall(const ov::OutputVector& inputs, Kernel kernel, std::optional<ov::Shape> shape = {})
        : Op(inputs), kernel_(std::move(kernel)), shape_(std::move(shape)) {
        constructor_validate_and_infer_types();
    }

    void validate_and_infer_types() override {
        set_output_type(0, shape_ ? ov::element::f32 : get_input_element_type(0),
                        shape_ ? ov::PartialShape(*shape_) : get_input_partial_shape(0));
    }

    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override {
        return std::make_shared<KernelCall>(inputs, kernel_, shape_);
    }

    bool constant_fold(ov::OutputVector& /*outputs*/, const ov::OutputVector& /*inputs*/) override { return false; }
    bool has_evaluate() const override { return true; }

    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override {
        outputs[0].set_shape(shape_ ? *shape_ : inputs[0].get_shape());
        kernel_(inputs, outputs[0]);
        return true;
    }

private:
    Kernel kernel_;
    std::optional<ov::Shape> shape_;
};

/// Makes each of `users` read from `source`.
inline void redirect(const std::set<ov::Input<ov::Node>>& users, const ov::Output<ov::Node>& source) {
    for (const auto& user : users) {
        user.replace_source_output(source);
    }
}

/// A function that sees a tensor during an inference, and may change it.
using TensorVisitor = std::function<void(ov::Tensor&)>;

/// A node that copies `input`, so that the CPU plugin computes that tensor as the model has it. `visit` gets each copy.
inline std::shared_ptr<ov::Node> barrier_after(const ov::Output<ov::Node>& input, const TensorVisitor& visit = {}) {
    const auto copy = [visit](const ov::TensorVector& inputs, ov::Tensor& output) {
        std::copy_n(static_cast<const std::uint8_t*>(inputs[0].data()), inputs[0].get_byte_size(),
                    static_cast<std::uint8_t*>(output.data()));
        if (visit) {
            visit(output);
        }
    };
    return std::make_shared<KernelCall>(ov::OutputVector{input}, copy);
}

}  // namespace opennpu
