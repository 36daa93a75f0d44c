// How the engine runs code of its own in the middle of a model. The CPU plugin does not know this operation, so it
// cannot optimize it away, and calls its `evaluate` (OpenVINO's src/plugins/intel_cpu/src/nodes/reference.cpp).
#pragma once

#include <functional>
#include <openvino/op/op.hpp>
#include <optional>
#include <span>

namespace opennpu::engine {

/// The caller vouches that the tensor's elements are of type `T`.
template <class T>
std::span<const T> elements_of(const ov::Tensor& tensor) {
    return {static_cast<const T*>(tensor.data()), tensor.get_size()};
}

/// An operation whose one output is computed by a function.
class KernelCall final : public ov::op::Op {
public:
    OPENVINO_OP("KernelCall", "opennpu");

    /// Fills `results`. Inferences that run side by side call it from several threads at once.
    using Kernel = std::function<void(const ov::TensorVector& inputs, std::span<float> results)>;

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

    bool has_evaluate() const override { return true; }

    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override {
        if (outputs[0].get_element_type() != ov::element::f32) {  // The CPU plugin widens other reals to f32 first.
            return false;
        }
        outputs[0].set_shape(shape_ ? *shape_ : inputs[0].get_shape());
        kernel_(inputs, {static_cast<float*>(outputs[0].data()), outputs[0].get_size()});
        return true;
    }

private:
    Kernel kernel_;
    std::optional<ov::Shape> shape_;
};

}  // namespace opennpu::engine
