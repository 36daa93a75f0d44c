#pragma once

#include <deque>
#include <openvino/runtime/core.hpp>

#include "tools/accuracy/ties.hpp"

namespace opennpu {

/// What a model means: the CPU plugin computes it in f32, one operation at a time. It can fuse and reorder nothing, so
/// it does not share the mistakes that such optimizations make in the virtual NPU's engine or in a compiler.
class Reference {
public:
    /// `tolerance` says which scores are tied. Throws `Error` if the model does not take the inputs.
    Reference(ov::Core& core, const ov::Model& model, ov::TensorVector inputs, double tolerance);

    /// The outputs last until the next inference.
    ov::TensorVector infer();

    /// The outputs if each operation's result keeps the 11 bits of an f16, but all of its range.
    ov::TensorVector infer_coarsely();

    /// The outputs if tied scores are taken in another way, each time a new one. Nothing once there is none left.
    std::optional<ov::TensorVector> infer_with_other_ties();

    /// Whether the output holds integers that follow from the places that a TopK chose.
    bool holds_places(std::size_t output) const { return holds_places_.at(output); }

private:
    void isolate_operations(ov::Model& model, double tolerance);

    std::vector<bool> holds_places_;
    /// The steps that are still to be tried, the nearest ranks first.
    std::deque<std::pair<std::shared_ptr<Choice>, std::int64_t>> untried_;
    std::shared_ptr<bool> is_coarse_ = std::make_shared<bool>(false);
    ov::InferRequest request_;
};

}  // namespace opennpu
