#pragma once

#include <functional>
#include <openvino/op/op.hpp>

namespace opennpu {

/// Gives a copy of its input. The CPU plugin does not know that, so it neither folds nor fuses across it.
class Barrier final : public ov::op::Op {
public:
    OPENVINO_OP("Barrier", "opennpu");

    /// Is called with each copy, and may change it.
    using Visitor = std::function<void(ov::Tensor&)>;

    explicit Barrier(const ov::Output<ov::Node>& input, Visitor visitor = {});

    void validate_and_infer_types() override;
    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override;
    bool constant_fold(ov::OutputVector& /*outputs*/, const ov::OutputVector& /*inputs*/) override { return false; }
    bool has_evaluate() const override { return true; }
    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override;

private:
    Visitor visitor_;
};

}  // namespace opennpu
