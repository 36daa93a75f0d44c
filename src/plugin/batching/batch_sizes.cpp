#include "plugin/batching/batch_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <openvino/op/constant.hpp>
#include <openvino/op/less.hpp>

#include "base/text.hpp"

namespace opennpu {
namespace {

KnownValues values_in(const ov::Output<ov::Node>& folded) {
    const auto* constant = ov::as_type<ov::op::v0::Constant>(folded.get_node());
    if (constant == nullptr || constant->get_element_type() == ov::element::string) {
        return std::nullopt;
    }
    return ov::shape_size(constant->get_shape()) > 0 ? constant->cast_vector<double>() : std::vector<double>();
}

bool are_whole(const KnownValues& values) {
    return values && std::ranges::all_of(*values, [](double each) { return each == std::floor(each); });
}

}  // namespace

bool SizeFolder::is_settled_by_its_ends(const ov::Node& one, const ov::Node& many,
                                        const std::vector<bool>& varies) const {
    const std::string_view type = many.get_type_name();
    const auto varies_from = [&](std::size_t first) {
        return std::find(varies.begin() + first, varies.end(), true) != varies.end();
    };
    if (has_word("Abs Add Ceiling Concat Divide Floor Greater GreaterEqual Less LessEqual Maximum Minimum Multiply "
                 "Negative ShapeOf Subtract",
                 type)) {
        return true;
    }
    if (has_word("Broadcast Gather Identity ReduceProd ReduceSum Reshape Slice Split Squeeze StridedSlice Tile "
                 "Transpose Unsqueeze VariadicSplit",
                 type)) {
        return !varies_from(1);
    }
    if (has_word("ScatterElementsUpdate ScatterNDUpdate ScatterUpdate", type)) {
        return !varies[1] && !varies_from(3);
    }
    // Two values that differ at both ends may still cross between them, unless their order is the same at both.
    if (has_word("Equal NotEqual", type)) {
        const auto order = order_of_inputs(many);
        return order && order == order_of_inputs(one);
    }
    if (has_word("Convert ConvertLike", type)) {  // A narrow type wraps around.
        return many.get_output_element_type(0).bitwidth() >= 32;
    }
    return type == "Select" && !varies[0];
}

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
    if (std::ranges::all_of(tensors, is_small) &&
        (ov::is_type<ov::op::v0::Constant>(&node) || node.constant_fold(results, folded_inputs(node)))) {
        for (std::size_t index = 0; index < tensors.size(); ++index) {
            folded_[tensors[index]] = results[index];
        }
    }
}

KnownValues SizeFolder::values(const ov::Output<ov::Node>& tensor) const {
    const auto known = folded_.find(tensor);
    return known != folded_.end() ? values_in(known->second) : std::nullopt;
}

KnownValues SizeFolder::order_of_inputs(const ov::Node& comparison) const {
    const ov::OutputVector inputs = folded_inputs(comparison);
    const auto less = std::make_shared<ov::op::v1::Less>(inputs[0], inputs[1], comparison.get_autob());
    ov::OutputVector outputs(1);
    return less->constant_fold(outputs, inputs) ? values_in(outputs[0]) : std::nullopt;
}

bool SizeFolder::stays_proportional(ov::Node& one, ov::Node& many, std::size_t output, std::int64_t items,
                                    const std::vector<bool>& varies) const {
    const auto small = values(one.output(output));
    const auto large = values(many.output(output));
    if (!are_whole(small) || !are_whole(large) || one.get_output_shape(output) != many.get_output_shape(output)) {
        return false;
    }
    const auto is_proportional = [&](double for_one, double for_many) {
        return for_many == for_one || for_many == for_one * static_cast<double>(items);
    };
    return std::ranges::equal(*small, *large, is_proportional) && is_settled_by_its_ends(one, many, varies);
}

}  // namespace opennpu
