#include "virtual_npu/engine/half_precision.hpp"

#include <cmath>
#include <openvino/op/clamp.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/util/multi_subgraph_base.hpp>

#include "base/text.hpp"
#include "virtual_npu/engine/rounding.hpp"
#include "virtual_npu/engine/single_steps.hpp"
#include "virtual_npu/engine/watch.hpp"

namespace opennpu::engine {
namespace {

using ov::op::v0::Constant;
using ov::op::v0::Convert;

constexpr std::string_view kOrderings = "Greater GreaterEqual Less LessEqual";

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

/// Whether a zero in place of a tiny value would give quite another result there, or just after.
bool tells_zero_from_tiny(const ov::Input<ov::Node>& user, int steps_left = 3) {
    const std::string_view type = user.get_node()->get_type_name();
    if (has_word(kMovingOperations, type) || has_word("Abs Negative Sqrt", type)) {
        const auto next = user.get_node()->get_output_target_inputs(0);
        return steps_left > 0 &&
               std::ranges::any_of(next, [&](const auto& each) { return tells_zero_from_tiny(each, steps_left - 1); });
    }
    return has_word(kOrderings, type) || has_word("Ceiling Equal Log NonZero NormalizeL2 NotEqual Sign", type) ||
           (type == "Divide" && user.get_index() == 1);
}

/// The types of operation that compute-layers-with-higher-precision names, in lower case and with spaces between.
std::string wide_types_in(const OptionTexts& options) {
    constexpr std::string_view kEntry = "compute-layers-with-higher-precision=";
    std::string types;
    if (const auto found = options.find("NPU_COMPILATION_MODE_PARAMS"); found != options.end()) {
        for (const std::string_view entry : words(found->second)) {
            types = entry.starts_with(kEntry) ? to_lower(join(split(entry.substr(kEntry.size()), ','), " ")) : types;
        }
    }
    return types;
}

float saturated_half(double value) {
    return round_to_half(static_cast<float>(std::clamp<double>(value, -kLargestHalf, kLargestHalf)));
}

class Rounder {
public:
    /// `position` counts the nodes so far, also those of bodies.
    Rounder(ov::Model& model, const std::string& wide_types, std::size_t& position)
        : model_(model),
          wide_types_(wide_types),
          position_(position),
          inside_(nodes_inside_steps(model)),
          known_(constant_nodes(model, /*with_shapes=*/true)) {}

    /// Returns the model's new input.
    std::shared_ptr<ov::op::v0::Parameter> round() {
        for (const auto& node : model_.get_ordered_ops()) {
            const Site site{++position_, node->get_friendly_name(), node->get_type_name(),
                            /*is_given=*/has_word("Constant Parameter", node->get_type_name())};
            if (const auto constant = ov::as_type_ptr<Constant>(node)) {
                round_weights(*constant, site);
            } else if (!known_.contains(node.get())) {
                round_operation(node, site);
            }
        }
        model_.add_parameters({watch_});
        return watch_;
    }

private:
    void round_operation(const std::shared_ptr<ov::Node>& node, const Site& site) const {
        if (const auto outer = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(node)) {
            round_bodies(*outer);
        } else if (compares_long_integers(*node)) {
            round_integers(node, site);
        } else if (!inside_.contains(node.get()) && (!is_exact(*node) || is_wide(*node))) {
            round_results(*node, site);
        }
    }

    /// Intel's compiler keeps the products of its multiplying unit in f16, whatever it is asked.
    bool is_wide(const ov::Node& node) const {
        const std::string type = to_lower(node.get_type_name());
        return has_word(wide_types_, type) && !has_word("convolution groupconvolution matmul", type);
    }

    /// Whether the value stays in f32 on its way from `source` to `user`.
    bool stays_wide(const ov::Node& source, const ov::Node& user) const {
        return is_wide(user) ? is_wide(source) || has_word("Constant Parameter", source.get_type_name())
                             : is_wide(source) && std::string_view(user.get_type_name()) == "Result" &&
                                   user.get_input_element_type(0) == ov::element::f32;
    }

    bool compares_long_integers(const ov::Node& node) const {
        const std::string_view type = node.get_type_name();
        return (has_word(kOrderings, type) || type == "Clamp") && node.get_input_element_type(0) == ov::element::i64 &&
               !is_wide(node);
    }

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
               !(inside_.contains(node) && has_word("Add Maximum Power", type)) && !is_wide(*node);
    }

    /// A mask or a limit may saturate with no harm.
    bool computes_with(const ov::Node& user) const {
        const auto next = user.get_output_target_inputs(0);
        return !has_word("Maximum Minimum", user.get_type_name()) && !inside_.contains(&user) &&
               std::none_of(next.begin(), next.end(),
                            [&](const auto& each) { return inside_.contains(each.get_node()); });
    }

    std::shared_ptr<ov::Node> rounding_of(const ov::Output<ov::Node>& values, const std::optional<Site>& site) const {
        if (values.get_element_type() != ov::element::bf16) {
            return std::make_shared<RoundToHalf>(ov::OutputVector{values, watch_}, site);
        }
        // The CPU plugin widens the other reals to f32 by itself, but this one only on a processor that lacks it.
        return std::make_shared<Convert>(rounding_of(std::make_shared<Convert>(values, ov::element::f32), site),
                                         ov::element::bf16);
    }

    /// Weights are rounded here, once. Those that f16 cannot hold are rounded in each inference, where they are
    /// watched.
    void round_weights(Constant& constant, Site site) const {
        auto users = constant.get_output_target_inputs(0);
        std::erase_if(users, [&](const auto& user) { return !is_data_for(user); });
        if (constant.get_element_type() != ov::element::f32 || ov::shape_size(constant.get_shape()) == 0 ||
            users.empty()) {
            return;
        }
        // Intel's compiler saturates a constant whose elements are all equal. A mask's minimum is spared in any one.
        site.saturates = constant.get_all_data_elements_bitwise_identical();
        const auto is_harmless = [&](const auto& user) { return !computes_with(*user.get_node()); };
        const bool is_limit = site.saturates && std::ranges::all_of(users, is_harmless);
        ov::Tensor given(ov::element::f32, constant.get_shape());
        const std::span values(given.data<float>(), given.get_size());
        std::transform(constant.get_data_ptr<float>(), constant.get_data_ptr<float>() + values.size(), values.begin(),
                       [&](float value) {
                           const bool saturates =
                               is_limit || value <= kStandsForMinimum || (site.saturates && std::isinf(value));
                           return saturates ? std::clamp(value, -kLargestHalf, kLargestHalf) : value;
                       });
        ov::Tensor halves(ov::element::f32, constant.get_shape());
        const Extremes extremes = round_to_half(values, halves.data<float>());
        const auto only_adds = [](const auto& user) {
            return has_word("Add Maximum", user.get_node()->get_type_name());
        };
        site.underflow = std::ranges::all_of(users, only_adds) ? Site::Underflow::Harmless : site.underflow;
        const bool fits =
            extremes.is_in_range() && !(extremes.has_vanished() && extremes.largest < kSmallestNormalHalf);
        const std::shared_ptr<ov::Node> rounded =
            fits ? std::make_shared<Constant>(halves) : rounding_of(std::make_shared<Constant>(given), site);
        for (const auto& user : users) {
            user.replace_source_output(rounded);
        }
    }

    void round_results(ov::Node& node, Site site) const {
        for (const auto& output : node.outputs()) {
            auto users = output.get_target_inputs();
            std::erase_if(users, [&](const auto& user) { return stays_wide(node, *user.get_node()); });
            if (!output.get_element_type().is_real() || output.get_element_type().bitwidth() < 16 || users.empty()) {
                continue;
            }
            if (std::ranges::any_of(users, [](const auto& user) { return tells_zero_from_tiny(user); })) {
                site.underflow = Site::Underflow::Suspect;
            }
            const auto rounded = rounding_of(output, site);
            for (const auto& user : users) {
                user.replace_source_output(rounded);
            }
        }
    }

    /// Intel's compiler has no kernels that order 64-bit integers, and uses those for f16.
    void round_integers(const std::shared_ptr<ov::Node>& node, const Site& site) const {
        const auto users = node->get_output_target_inputs(0);
        const auto as_real = [](const ov::Output<ov::Node>& values) {
            return std::make_shared<Convert>(values, ov::element::f32);
        };
        ov::OutputVector operands;
        for (const auto& input : node->input_values()) {
            ov::Output<ov::Node> real = as_real(input);
            if (known_.contains(input.get_node())) {  // A limit saturates, as among the reals.
                real = std::make_shared<ov::op::v0::Clamp>(real, -kLargestHalf, kLargestHalf);
            }
            operands.emplace_back(rounding_of(real, std::nullopt));
        }
        const auto clamp = ov::as_type_ptr<ov::op::v0::Clamp>(node);
        const std::shared_ptr<ov::Node> in_half =
            clamp ? std::make_shared<ov::op::v0::Clamp>(operands[0], saturated_half(clamp->get_min()),
                                                        saturated_half(clamp->get_max()))
                  : node->clone_with_new_inputs(operands);
        const auto chosen =
            std::make_shared<RoundedIntegerResult>(ov::OutputVector{as_real(in_half), as_real(node), watch_}, site);
        const auto result = std::make_shared<Convert>(chosen, node->get_output_element_type(0));
        for (const auto& user : users) {
            user.replace_source_output(result);
        }
    }

    void round_bodies(ov::op::util::MultiSubGraphOp& outer) const {
        ov::ParameterVector watches;
        for (const auto& body : outer.get_functions()) {
            watches.push_back(Rounder(*body, wide_types_, position_).round());
        }
        outer.set_invariant_inputs(watch_, watches);
    }

    ov::Model& model_;
    const std::string& wide_types_;
    std::size_t& position_;
    NodeSet inside_;
    /// What a compiler works out beforehand, in full precision.
    NodeSet known_;
    std::shared_ptr<ov::op::v0::Parameter> watch_ = Watch::make_input();
};

}  // namespace

void use_half_precision(ov::Model& model, const OptionTexts& options) {
    std::size_t position = model.get_parameters().size();  // The integers among the inputs come before every node.
    Rounder(model, wide_types_in(options), position).round();
}

}  // namespace opennpu::engine
