// The operations that are known to keep the items of a batch apart, and when.
#pragma once

#include <functional>
#include <openvino/core/node.hpp>
#include <optional>
#include <vector>

namespace opennpu {

/// An operation that takes items. A tensor holds items along an axis if it is the tensor of each item alone, one after
/// another along that axis.
struct BatchStep {
    /// In the model that has the whole batch.
    ov::Node& node;
    /// For each input, the axis along which it holds items. One that holds none is the same for any batch.
    std::vector<std::optional<std::size_t>> input_axes;
    /// The only axis of the output that grows with the batch.
    std::size_t output_axis;
    /// An input's values, if they are known while compiling.
    std::function<std::optional<std::vector<double>>(std::size_t input)> values;
};

/// Whether that output holds items along `output_axis`. False for any operation that is not known.
bool keeps_items_apart(const BatchStep& step, std::size_t output);

/// Whether the batch's size may reach that input: it only says what shape the output has.
bool only_gives_a_shape(const ov::Node& node, std::size_t input);

}  // namespace opennpu
