#include "plugin/batching/batch_rules.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.hpp"
#include "openvino/model/attributes.hpp"

namespace opennpu {
namespace {

KnownValues input_values(const BatchStep& step, std::size_t input) {
    return input < step.input_axes.size() ? step.sizes.values(step.node.input_value(input)) : std::nullopt;
}

std::size_t rank_of(const BatchStep& step, std::size_t input) {
    return step.node.get_input_partial_shape(input).size();
}

bool has_no_items_from(const BatchStep& step, std::size_t first) {
    return first >= step.input_axes.size() ||
           std::none_of(step.input_axes.begin() + first, step.input_axes.end(), [](auto axis) { return bool(axis); });
}

/// Whether only the first input holds items, and their axis keeps its length in the output.
bool passes_first_input(const BatchStep& step) {
    return step.input_axes[0] && has_no_items_from(step, 1) &&
           step.node.get_input_shape(0)[*step.input_axes[0]] == step.node.get_output_shape(0)[step.output_axis];
}

KnownValues attribute(const BatchStep& step, const std::string& name) {
    const auto lists = Attributes(step.node).lists;
    return lists.contains(name) ? KnownValues({lists.at(name).begin(), lists.at(name).end()}) : std::nullopt;
}

/// Whether the axes are known, and none is the one that holds the first input's items.
bool spares_items(const BatchStep& step, const KnownValues& axes) {
    const auto items = static_cast<double>(*step.input_axes[0]);
    const auto is_theirs = [&](double axis) {
        return axis == items || axis + static_cast<double>(rank_of(step, 0)) == items;
    };
    return axes && std::ranges::none_of(*axes, is_theirs);
}

/// Whether an input's items line up with the output's when axes are matched from the last, as NumPy broadcasts. An
/// input without items always does: it fits both batch sizes, so it can only be broadcast along that axis.
bool meets_from_the_back(const BatchStep& step, std::size_t input) {
    const auto axis = step.input_axes[input];
    const ov::Shape& output = step.node.get_output_shape(0);
    return !axis || (rank_of(step, input) - *axis == output.size() - step.output_axis &&
                     step.node.get_input_shape(input)[*axis] == output[step.output_axis]);
}

bool element_by_element(const BatchStep& step) {
    bool all_meet = step.node.get_autob().m_type != ov::op::AutoBroadcastType::PDPD;
    for (std::size_t input = 0; input < step.input_axes.size(); ++input) {
        all_meet = all_meet && meets_from_the_back(step, input);
    }
    return all_meet;
}

/// FakeQuantize and FakeConvert give the output the first input's shape even where their limits are larger. So the
/// shapes alone do not prove that all items get the same limits, and the limits are checked here.
bool with_limits(const BatchStep& step) {
    const std::size_t from_the_back = step.node.get_output_shape(0).size() - step.output_axis;
    bool all_share = step.input_axes[0] && element_by_element(step);
    for (std::size_t input = 1; input < step.input_axes.size(); ++input) {
        const ov::Shape& limits = step.node.get_input_shape(input);
        all_share = all_share && (step.input_axes[input] || limits.size() < from_the_back ||
                                  limits[limits.size() - from_the_back] == 1);
    }
    return all_share;
}

/// For operations with a batch of their own, which is the first axis of their first `Inputs` inputs. Their other inputs
/// are weights.
template <std::size_t Inputs>
bool batch_in_front(const BatchStep& step) {
    const auto in_front = [](auto axis) { return axis == 0U; };
    return step.output_axis == 0 && step.input_axes.size() >= Inputs && has_no_items_from(step, Inputs) &&
           std::all_of(step.input_axes.begin(), step.input_axes.begin() + Inputs, in_front) &&
           step.node.get_input_shape(0)[0] == step.node.get_output_shape(0)[0];
}

bool with_slopes(const BatchStep& step) {
    const ov::Shape& slopes = step.node.get_input_shape(1);
    return batch_in_front<1>(step) && (slopes.size() < rank_of(step, 0) || slopes[0] == 1);
}

bool along_attribute(const BatchStep& step) {
    return passes_first_input(step) && spares_items(step, attribute(step, "axis"));
}

template <std::size_t Input>
bool along_input(const BatchStep& step) {
    return passes_first_input(step) && spares_items(step, input_values(step, Input));
}

bool normalizes(const BatchStep& step) {
    if (step.input_axes.size() > 1) {
        return along_input<1>(step);
    }
    return batch_in_front<1>(step) && spares_items(step, attribute(step, "reduction_axes").value_or(std::vector{1.0}));
}

bool concatenates(const BatchStep& step) {
    return std::ranges::all_of(step.input_axes, [&](auto axis) { return axis == step.output_axis; }) &&
           spares_items(step, attribute(step, "axis"));
}

/// A reshape moves no data, so the axes in front of the items must span as many elements as they did before.
bool reshapes(const BatchStep& step) {
    const auto in_front = [](const ov::Shape& shape, std::size_t axis) {
        return std::accumulate(shape.begin(), shape.begin() + axis, std::size_t{1}, std::multiplies<>());
    };
    return step.input_axes[0] && has_no_items_from(step, 1) &&
           in_front(step.node.get_input_shape(0), *step.input_axes[0]) ==
               in_front(step.node.get_output_shape(0), step.output_axis);
}

bool multiplies_matrices(const BatchStep& step) {
    const Attributes attributes(step.node);
    const std::size_t rank = step.node.get_output_shape(0).size();
    const auto is_sound = [&](std::size_t input, const char* transposed) {
        const auto axis = step.input_axes[input];
        // A vector is summed over its only axis, so it cannot hold items.
        if (!axis || rank_of(step, 0) < 2 || rank_of(step, 1) < 2) {
            return !axis || (rank_of(step, 1) == 1 && input == 0 && *axis + 2 <= rank_of(step, 0) &&
                             attributes.text(transposed) == "false");
        }
        const std::size_t from_back = rank_of(step, input) - *axis;
        const std::size_t kept = (input == 0) == (attributes.text(transposed) == "false") ? 2 : 1;
        return from_back > 2 ? meets_from_the_back(step, input)
                             : from_back == kept && rank - step.output_axis == (input == 0 ? 2 : 1);
    };
    return is_sound(0, "transpose_a") && is_sound(1, "transpose_b");
}

bool attends(const BatchStep& step) {
    return step.output_axis + 2 < step.node.get_output_shape(0).size() && element_by_element(step);
}

bool gathers(const BatchStep& step) {
    if (attribute(step, "batch_dims").value_or(std::vector{0.0})[0] != 0) {
        return batch_in_front<2>(step) && spares_items(step, input_values(step, 2));
    }
    return step.input_axes[0] ? along_input<2>(step) : has_no_items_from(step, 2);
}

/// A slice that keeps the length of the items' axis takes every item, so it only must not reverse them.
bool slices(const BatchStep& step) {
    const KnownValues steps = step.input_axes.size() > 3 ? input_values(step, 3) : std::vector{1.0};
    return passes_first_input(step) && steps && std::ranges::all_of(*steps, [](double stride) { return stride > 0; });
}

bool pads(const BatchStep& step) {
    const KnownValues before = input_values(step, 1);
    return passes_first_input(step) && before && before->at(*step.input_axes[0]) == 0;
}

bool broadcasts(const BatchStep& step) {
    const std::string mode = Attributes(step.node).text("mode");
    const bool from_the_back = mode == "numpy" || mode == "bidirectional";
    return has_no_items_from(step, 1) && from_the_back && meets_from_the_back(step, 0);
}

/// At a scale of 1 an Interpolate copies the items unchanged, except in the mode tf_half_pixel_for_nn.
bool resizes(const BatchStep& step) {
    const Attributes attributes(step.node);
    const std::vector<double> before = attribute(step, "pads_begin").value_or(std::vector{0.0});
    if (!passes_first_input(step) || attributes.text("coordinate_transformation_mode") == "tf_half_pixel_for_nn" ||
        std::ranges::any_of(before, [](double pad) { return pad != 0; })) {
        return false;
    }
    if (attributes.text("shape_calculation_mode") != "scales") {
        return true;
    }
    const std::size_t scales_input = std::string_view(step.node.get_type_info().version_id) == "opset4" ? 2 : 1;
    const KnownValues scales = input_values(step, scales_input);
    const bool names_axes = step.input_axes.size() > scales_input + 1;
    const KnownValues axes = names_axes ? input_values(step, scales_input + 1) : std::nullopt;
    bool copies = scales && (axes || !names_axes);
    for (std::size_t index = 0; copies && index < scales->size(); ++index) {
        copies = (*scales)[index] == 1 ||
                 spares_items(step, std::vector{axes ? axes->at(index) : static_cast<double>(index)});
    }
    return copies;
}

struct BatchRule {
    std::string_view types;
    bool (*holds)(const BatchStep& step);
};

constexpr std::array kBatchRules = std::to_array<BatchRule>({
    {"Abs Acos Acosh Add Asin Asinh Atan Atanh BitwiseAnd BitwiseLeftShift BitwiseNot BitwiseOr BitwiseRightShift "
     "BitwiseXor Ceiling Clamp Convert ConvertLike Cos Cosh Divide Elu Equal Erf Exp Floor "
     "FloorMod Gelu Greater GreaterEqual HSigmoid HSwish HardSigmoid Identity IsFinite IsInf IsNaN Less LessEqual Log "
     "LogicalAnd LogicalNot LogicalOr LogicalXor Maximum Minimum Mish Mod Multiply Negative NotEqual Power Relu Result "
     "Round Select Selu Sigmoid Sign Sin Sinh SoftPlus SoftSign Sqrt SquaredDifference Subtract Swish Tan Tanh Xor",
     element_by_element},
    {"AdaptiveAvgPool AdaptiveMaxPool AvgPool BatchNormInference Convolution ConvolutionBackpropData DepthToSpace "
     "ExtractImagePatches GRN GroupConvolution GroupConvolutionBackpropData GroupNormalization MaxPool NV12toBGR "
     "NV12toRGB ReorgYolo SpaceToDepth",
     batch_in_front<1>},
    {"GRUCell GridSample RNNCell", batch_in_front<2>},
    {"GRUSequence LSTMCell RNNSequence", batch_in_front<3>},
    {"LSTMSequence", batch_in_front<4>},
    {"FakeConvert FakeQuantize", with_limits},
    {"PRelu", with_slopes},
    {"LogSoftmax ShuffleChannels Softmax TopK", along_attribute},
    {"CumSum LRN NormalizeL2 ReduceL1 ReduceL2 ReduceLogicalAnd ReduceLogicalOr ReduceMax ReduceMean ReduceMin "
     "ReduceProd ReduceSum Split VariadicSplit",
     along_input<1>},
    {"Roll", along_input<2>},
    {"OneHot Tile Transpose", passes_first_input},
    {"Reshape Squeeze Unsqueeze", reshapes},
    {"Slice StridedSlice", slices},
    {"MVN", normalizes},
    {"Concat", concatenates},
    {"MatMul", multiplies_matrices},
    {"ScaledDotProductAttention", attends},
    {"Gather", gathers},
    {"Pad", pads},
    {"Broadcast", broadcasts},
    {"Interpolate", resizes},
});

}  // namespace

bool keeps_items_apart(const BatchStep& step, std::size_t output) {
    const std::string_view type = step.node.get_type_name();
    // The indices that a MaxPool gives count from the start of the batch, and not of the item.
    if (output > 0 && type.ends_with("MaxPool")) {
        return false;
    }
    const auto* rule = std::ranges::find_if(kBatchRules, [&](const auto& each) { return has_word(each.types, type); });
    return rule != kBatchRules.end() && rule->holds(step);
}

bool only_gives_a_shape(const ov::Node& node, std::size_t input) {
    return input == 1 && has_word("Broadcast Interpolate Reshape", node.get_type_name());
}

}  // namespace opennpu
