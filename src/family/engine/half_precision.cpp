#include "family/engine/half_precision.hpp"

#include <cmath>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/util/multi_subgraph_base.hpp>

#include "core/base/text.hpp"
#include "family/engine/single_steps.hpp"
#include "family/model/constant_nodes.hpp"

namespace opennpu::engine {
namespace {

using ov::op::v0::Constant;

/// Given 16-bit values, it can give no others.
bool is_exact(const ov::Node& node) {
    const std::string_view type = node.get_type_name();
    if (type == "Parameter") {
        return node.get_output_element_type(0) == ov::element::f16;
    }
    if (type == "Convert") {
        return node.get_input_element_type(0).is_real() || node.get_input_element_type(0).bitwidth() <= 8;
    }
    constexpr std::string_view kChoosing =
        "Abs Assign Ceiling Floor MaxPool Maximum Minimum Negative ReadValue ReduceMax ReduceMin Relu Result Sign TopK";
    return has_word(kMovingOperations, type) || has_word(kChoosing, type);
}

/// Intel's compiler saturates a constant whose elements are all equal. A mask's minimum is spared in any constant.
std::shared_ptr<Constant> rounded_constant(const Constant& constant, const RoundToHalf::Subject& subject) {
    ov::Tensor tensor(ov::element::f32, constant.get_shape());
    const std::span values(tensor.data<float>(), tensor.get_size());
    const bool saturates = constant.get_all_data_elements_bitwise_identical();
    std::transform(constant.get_data_ptr<float>(), constant.get_data_ptr<float>() + values.size(), values.begin(),
                   [&](float value) {
                       return saturates || value <= kStandsForMinimum ? std::clamp(value, -kLargestHalf, kLargestHalf)
                                                                      : value;
                   });
    if (const auto value = round_to_half(values, values.data())) {
        subject.watch->note_given(subject.position, {subject.node, subject.type, *value});
    }
    return std::make_shared<Constant>(tensor);
}

std::shared_ptr<ov::Node> rounding_of(const ov::Output<ov::Node>& values, const RoundToHalf::Subject& subject) {
    using ov::op::v0::Convert;
    if (values.get_element_type() != ov::element::bf16) {
        return std::make_shared<RoundToHalf>(values, subject);
    }
    // The CPU plugin widens the other reals to f32 by itself, but this one only on a processor that lacks it.
    const auto rounded = std::make_shared<RoundToHalf>(std::make_shared<Convert>(values, ov::element::f32), subject);
    return std::make_shared<Convert>(rounded, ov::element::bf16);
}

class Rounder {
public:
    explicit Rounder(ov::Model& model)
        : model_(model), inside_(nodes_inside_steps(model)), known_(constant_nodes(model, /*with_shapes=*/true)) {}

    /// `position` counts the nodes so far.
    void round(const std::shared_ptr<OverflowWatch>& watch, std::size_t& position) const {
        for (const auto& node : model_.get_ordered_ops()) {
            const RoundToHalf::Subject subject{watch, ++position, node->get_friendly_name(), node->get_type_name()};
            if (const auto outer = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(node)) {
                for (const auto& body : outer->get_functions()) {
                    Rounder(*body).round(watch, position);
                }
            } else if (const auto constant = ov::as_type_ptr<Constant>(node)) {
                round_weights(*constant, subject);
            } else if (!known_.contains(node.get()) && !inside_.contains(node.get()) && !is_exact(*node)) {
                round_results(*node, subject);
            }
        }
    }

private:
    /// False where it is a setting, such as a scale, a divisor or an epsilon, or where a compiler folds it.
    bool is_data_for(const ov::Input<ov::Node>& user) const {
        const ov::Node* node = user.get_node();
        const std::string_view type = node->get_type_name();
        if (known_.contains(node)) {
            const auto next = node->get_output_target_inputs(0);
            return has_word(kMovingOperations, type) &&
                   std::any_of(next.begin(), next.end(), [&](const auto& each) { return is_data_for(each); });
        }
        return !has_word("FakeQuantize Interpolate NonMaxSuppression Range", type) &&
               !(type == "Divide" && user.get_index() == 1) &&
               !(inside_.contains(node) && has_word("Add Maximum Power", type));
    }

    /// A mask or a limit may saturate with no harm.
    bool computes_with(const ov::Node& user) const {
        const auto next = user.get_output_target_inputs(0);
        return has_word("Add MatMul Multiply Subtract", user.get_type_name()) && !inside_.contains(&user) &&
               std::none_of(next.begin(), next.end(),
                            [&](const auto& each) { return inside_.contains(each.get_node()); });
    }

    void round_weights(Constant& constant, const RoundToHalf::Subject& subject) const {
        if (constant.get_element_type() != ov::element::f32 || ov::shape_size(constant.get_shape()) == 0) {
            return;
        }
        const float first = *constant.get_data_ptr<float>();
        std::shared_ptr<Constant> rounded;
        for (auto user : constant.get_output_target_inputs(0)) {
            if (!is_data_for(user)) {
                continue;
            }
            if (std::abs(first) > kLargestHalf && first > kStandsForMinimum && computes_with(*user.get_node())) {
                subject.watch->note(subject.position, {subject.node, subject.type, first});
            }
            rounded = rounded ? rounded : rounded_constant(constant, subject);
            user.replace_source_output(rounded);
        }
    }

    static void round_results(ov::Node& node, const RoundToHalf::Subject& subject) {
        for (const auto& output : node.outputs()) {
            const auto users = output.get_target_inputs();
            if (!output.get_element_type().is_real() || output.get_element_type().bitwidth() < 16 || users.empty()) {
                continue;
            }
            const auto rounded = rounding_of(output, subject);
            for (auto user : users) {
                user.replace_source_output(rounded);
            }
        }
    }

    ov::Model& model_;
    NodeSet inside_;
    /// What a compiler works out beforehand, in full precision.
    NodeSet known_;
};

}  // namespace

void use_half_precision(ov::Model& model, const std::shared_ptr<OverflowWatch>& watch) {
    std::size_t position = 0;
    Rounder(model).round(watch, position);
}

ov::Tensor narrowed(const ov::Tensor& input, const std::string& name, OverflowWatch& watch) {
    const ov::element::Type type = input.get_element_type();
    if (!type.is_integral_number() || type.bitwidth() != 64) {
        return input;
    }
    const auto low_half = [&](std::int64_t value) -> std::int64_t {
        return type.is_signed() ? std::int64_t{static_cast<std::int32_t>(value)}
                                : std::int64_t{static_cast<std::uint32_t>(value)};
    };
    const std::span values(static_cast<const std::int64_t*>(input.data()), input.get_size());
    const auto wide = std::find_if(values.begin(), values.end(), [&](auto value) { return low_half(value) != value; });
    if (wide == values.end()) {
        return input;
    }
    watch.note(0, {name, "Parameter", static_cast<double>(*wide), /*is_integer=*/true});
    ov::Tensor copy(type, input.get_shape());
    std::transform(values.begin(), values.end(), static_cast<std::int64_t*>(copy.data()), low_half);
    return copy;
}

}  // namespace opennpu::engine
