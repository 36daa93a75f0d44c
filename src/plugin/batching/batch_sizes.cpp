#include "plugin/batching/batch_sizes.hpp"

#include <cmath>
#include <openvino/op/constant.hpp>
#include <openvino/op/less.hpp>

#include "base/text.hpp"

namespace opennpu {
namespace {

std::optional<std::vector<double>> values_in(const ov::Output<ov::Node>& folded) {
    const auto* constant = ov::as_type<ov::op::v0::Constant>(folded.get_node());
    if (constant == nullptr || constant->get_element_type() == ov::element::string) {
        return std::nullopt;
    }
    return ov::shape_size(constant->get_shape()) > 0 ? constant->cast_vector<double>() : std::vector<double>();
}

bool are_whole(const std::optional<std::vector<double>>& values) {
    return values && std::all_of(values->begin(), values->end(), [](double each) { return each == std::floor(each); });
}

/// Whether the values at the two ends settle those between. They do where each element is a sum, a product or a
/// quotient of whole multiples of the size, or is monotonic in it.
bool is_settled_by_its_ends(const SizeStep& step) {
    const std::string_view type = step.many.get_type_name();
    const auto varies_from = [&](std::size_t first) {
        return std::find(step.varies.begin() + first, step.varies.end(), true) != step.varies.end();
    };
    if (has_word("Abs Add Ceiling Concat Divide Floor Greater GreaterEqual Less LessEqual Maximum Minimum Multiply "
                 "Negative ShapeOf Subtract",
                 type)) {
        return true;
    }
    if (has_word(
            "Broadcast Gather Identity ReduceProd ReduceSum Reshape Slice Split Squeeze StridedSlice Tile Transpose "
            "Unsqueeze VariadicSplit",
            type)) {
        return !varies_from(1);
    }
    if (has_word("ScatterElementsUpdate ScatterNDUpdate ScatterUpdate", type)) {
        return !step.varies[1] && !varies_from(3);
    }
    if (has_word("Equal NotEqual", type)) {  // Two values that differ at both ends may still cross between them.
        const auto order = step.large.order_of_inputs(step.many);
        return order && order == step.small.order_of_inputs(step.one);
    }
    if (has_word("Convert ConvertLike", type)) {  // A narrow type wraps around.
        return step.many.get_output_element_type(0).bitwidth() >= 32;
    }
    return type == "Select" && !step.varies[0];
}

}  // namespace

ov::OutputVector SizeFolder::folded_inputs(const ov::Node& node) const {
    ov::OutputVector inputs = node.input_values();
    for (auto& input : inputs) {
        const auto known = folded_.find(input);
        input = known != folded_.end() ? known->second : input;
    }
    return inputs;
}

void SizeFolder::fold(ov::Node& node) {
    constexpr std::size_t kMostElements = 4096;
    const auto is_small = [](const ov::Output<ov::Node>& tensor) {
        return tensor.get_partial_shape().is_static() && ov::shape_size(tensor.get_shape()) <= kMostElements;
    };
    const ov::OutputVector tensors = node.outputs();
    ov::OutputVector results = tensors;
    if (std::all_of(tensors.begin(), tensors.end(), is_small) &&
        (ov::is_type<ov::op::v0::Constant>(&node) || node.constant_fold(results, folded_inputs(node)))) {
        for (std::size_t index = 0; index < tensors.size(); ++index) {
            folded_[tensors[index]] = results[index];
        }
    }
}

std::optional<std::vector<double>> SizeFolder::values(const ov::Output<ov::Node>& tensor) const {
    const auto known = folded_.find(tensor);
    return known != folded_.end() ? values_in(known->second) : std::nullopt;
}

std::optional<std::vector<double>> SizeFolder::order_of_inputs(const ov::Node& comparison) const {
    const ov::OutputVector inputs = folded_inputs(comparison);
    const auto less = std::make_shared<ov::op::v1::Less>(inputs[0], inputs[1], comparison.get_autob());
    ov::OutputVector outputs(1);
    return less->constant_fold(outputs, inputs) ? values_in(outputs[0]) : std::nullopt;
}

bool stays_proportional(const SizeStep& step, std::size_t output) {
    const auto small = step.small.values(step.one.output(output));
    const auto large = step.large.values(step.many.output(output));
    if (!are_whole(small) || !are_whole(large) ||
        step.one.get_output_shape(output) != step.many.get_output_shape(output)) {
        return false;
    }
    const auto is_proportional = [&](double for_one, double for_many) {
        return for_many == for_one || for_many == for_one * static_cast<double>(step.items);
    };
    return std::equal(small->begin(), small->end(), large->begin(), is_proportional) && is_settled_by_its_ends(step);
}

}  // namespace opennpu
