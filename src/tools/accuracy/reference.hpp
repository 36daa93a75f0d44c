#pragma once

#include <deque>
#include <openvino/runtime/core.hpp>

#include "base/error.hpp"
#include "tools/accuracy/ties.hpp"

namespace opennpu {

/// The error for a reference whose ports are not those of the model that has run.
Error another_model();

/// Computes what a model means: the CPU plugin runs it in f32, one operation at a time. Nothing is fused or reordered,
/// so the result does not share the mistakes of such optimizations in the virtual NPU or a compiler. Not thread-safe.
class Reference {
public:
    /// Scores within `tolerance` of each other count as tied.
    Reference(const ov::Model& model, double tolerance);

    /// Sets the inputs of the next inferences, and returns them in the model's own types. All ways to break ties are
    /// then untried. Throws `Error` if the model does not take them.
    ov::TensorVector set_inputs(ov::TensorVector inputs);

    /// The tensors that this and the next two functions return are valid until the next inference.
    ov::TensorVector infer();

    /// Infers with each operation's result rounded to the 11 bits of an f16, but not limited to its range.
    ov::TensorVector infer_coarsely();

    /// Infers with ties broken in a way that no earlier call has tried. Returns nothing once no way is left.
    std::optional<ov::TensorVector> infer_with_other_ties();

    std::size_t output_count() const { return holds_indices_.size(); }
    /// Whether the output holds integers that follow from the indices that a TopK chose.
    bool holds_indices(std::size_t output) const { return holds_indices_.at(output); }

private:
    void isolate_operations(ov::Model& model, double tolerance);

    std::vector<bool> holds_indices_;
    std::vector<ov::Output<const ov::Node>> inputs_;
    /// A late choice is the likeliest to show in an output, so it comes first.
    std::deque<std::shared_ptr<TieBreaker>> choices_;
    /// The values of `TieBreaker::step` that are still to be tried, the smallest first.
    std::deque<std::pair<std::shared_ptr<TieBreaker>, std::int64_t>> untried_;
    std::shared_ptr<bool> is_coarse_ = std::make_shared<bool>(false);
    ov::Core core_;
    ov::InferRequest request_;
};

}  // namespace opennpu
