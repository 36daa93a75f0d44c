// The rules that say, for each type of operation, when it keeps the items of a batch apart. A rule only reads the
// operation. It must answer false when in doubt, since a wrong yes gives wrong results without any error.
#pragma once

#include "plugin/batching/batch_sizes.hpp"

namespace opennpu {

/// An operation that takes the items of a batch. A tensor *holds items* along an axis if it equals the tensors that
/// each item would give alone, joined along that axis.
struct BatchStep {
    /// The operation, in the copy of the model that has the whole batch.
    ov::Node& node;
    /// Gives the values of those inputs that are known while compiling, such as axes.
    const SizeFolder& sizes;
    /// For each input, the axis along which it holds items. An input without one is the same for any batch.
    std::vector<std::optional<std::size_t>> input_axes;
    /// The only axis of the output that grows with the batch.
    std::size_t output_axis = 0;
};

/// Whether that output holds items along `output_axis`. False for an operation that has no rule.
bool keeps_items_apart(const BatchStep& step, std::size_t output);

/// Whether that input only gives the output's shape. The batch size may flow into such an input, since it then changes
/// no item's values.
bool only_gives_a_shape(const ov::Node& node, std::size_t input);

}  // namespace opennpu
