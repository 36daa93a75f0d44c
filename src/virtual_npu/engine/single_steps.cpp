#include "virtual_npu/engine/single_steps.hpp"

#include <openvino/op/constant.hpp>

#include "base/text.hpp"
#include "openvino/model/difference.hpp"

namespace opennpu::engine {
namespace {

bool is_one_of(const ov::Node* node, std::string_view types) {
    return node != nullptr && has_word(types, node->get_type_name());
}

/// Also behind the Convert of a compressed model. Null for any other node.
const ov::op::v0::Constant* constant_in(const ov::Node* node) {
    return ov::as_type<const ov::op::v0::Constant>(is_one_of(node, "Convert") ? node->get_input_node_ptr(0) : node);
}

/// Null unless exactly one node takes its values.
const ov::Node* only_user(const ov::Node* node) {
    const ov::Node* user = nullptr;
    for (const auto& input : node->get_output_target_inputs(0)) {
        if (!is_one_of(input.get_node(), "ShapeOf") && std::exchange(user, input.get_node()) != nullptr) {
            return nullptr;
        }
    }
    return user;
}

bool takes_a_constant(const ov::Node* node) {
    const ov::OutputVector inputs = node->input_values();
    return std::any_of(inputs.begin(), inputs.end(),
                       [](const auto& input) { return constant_in(input.get_node()) != nullptr; });
}

bool is_power(const ov::Node* node, float exponent) {
    const auto* given = is_one_of(node, "Power") ? constant_in(node->get_input_node_ptr(1)) : nullptr;
    return given != nullptr && ov::shape_size(given->get_shape()) == 1 && given->cast_vector<float>()[0] == exponent;
}

bool is_square(const ov::Node* node) {
    return is_power(node, 2) || is_one_of(node, "SquaredDifference") ||
           (is_one_of(node, "Multiply") && node->input_value(0) == node->input_value(1));
}

/// From a square through its mean and the root, up to where that meets the values again.
void mark_normalization(const ov::Node* square, NodeSet& inside) {
    const ov::Node* node = only_user(square);
    if (!is_one_of(node, "ReduceMean ReduceSum")) {
        return;
    }
    std::vector<const ov::Node*> chain{square};
    bool has_root = false;
    do {
        chain.push_back(node);
        has_root = has_root || is_one_of(node, "Sqrt Power");
        node = only_user(node);
    } while (is_one_of(node, "Sqrt Clamp Convert Broadcast") ||
             (is_one_of(node, "Add Divide Maximum Multiply Power") && takes_a_constant(node)));
    if (has_root && is_one_of(node, "Divide Multiply")) {
        inside.insert(chain.begin(), chain.end());
    }
}

void mark_softmax(const ov::Node* division, NodeSet& inside) {
    const ov::Node* exponential = division->get_input_node_ptr(0);
    const ov::Node* sum = division->get_input_node_ptr(1);
    if (is_one_of(exponential, "Exp") && is_one_of(sum, "ReduceSum") && sum->get_input_node_ptr(0) == exponential) {
        inside.insert({exponential, sum});
    }
}

void mark_gelu(const ov::Node* power, NodeSet& inside) {
    std::vector<const ov::Node*> chain;
    const ov::Node* node = power;
    for (; node == power || is_one_of(node, "Add Multiply"); node = only_user(node)) {
        chain.push_back(node);
    }
    if (is_one_of(node, "Tanh")) {
        inside.insert(chain.begin(), chain.end());
    }
}

/// A mask that the application passes in may hold the minimum of any type.
void mark_given_mask(const ov::Node* node, NodeSet& inside) {
    for (; is_one_of(node, kMovingOperations) || is_one_of(node, "Convert"); node = node->get_input_node_ptr(0)) {
    }
    if (is_one_of(node, "Parameter")) {
        inside.insert(node);
    }
}

void mark_masking(const ov::Node* softmax, NodeSet& inside) {
    std::vector<const ov::Node*> chain{softmax->get_input_node_ptr(0)};
    while (is_one_of(chain.back(), "Convert Maximum Reshape Transpose")) {
        chain.push_back(chain.back()->get_input_node_ptr(0));
    }
    if (is_one_of(chain.back(), "Add Subtract")) {
        inside.insert(chain.begin(), chain.end());
        for (const auto& term : chain.back()->input_values()) {
            mark_given_mask(term.get_node(), inside);
        }
    }
}

bool passes_a_mask_on(const ov::Node* node) {
    return is_one_of(node, kMovingOperations) || is_one_of(node, "Add Convert Multiply");
}

/// The nodes whose results could reach a softmax as a mask does.
NodeSet nodes_before_softmax(const ov::NodeVector& ordered) {
    NodeSet before;
    for (std::size_t index = ordered.size(); index-- > 0;) {
        const ov::Node* node = ordered[index].get();
        if (is_one_of(node, "LogSoftmax ScaledDotProductAttention Softmax") ||
            (before.contains(node) && (passes_a_mask_on(node) || is_one_of(node, "Maximum")))) {
            for (const auto& input : node->input_values()) {
                before.insert(input.get_node());
            }
        }
    }
    return before;
}

/// A part of a split model may make a mask for a softmax in another part, so the usual minimums count anywhere.
bool holds_a_minimum(const ov::Node* node, bool is_before_softmax) {
    const auto* constant = constant_in(node);
    if (constant == nullptr || !constant->get_element_type().is_real() || ov::shape_size(constant->get_shape()) != 1) {
        return false;
    }
    const float value = constant->cast_vector<float>()[0];
    return value == -kLargestHalf || value <= (is_before_softmax ? -kLargestHalf : kStandsForMinimum);
}

}  // namespace

NodeSet nodes_inside_steps(const ov::Model& model) {
    NodeSet inside;
    NodeSet masks;
    const ov::NodeVector ordered = model.get_ordered_ops();
    const NodeSet before_softmax = nodes_before_softmax(ordered);
    for (const auto& owned : ordered) {
        const ov::Node* node = owned.get();
        const ov::OutputVector inputs = node->input_values();
        const auto is_mask = [&](const auto& input) {
            return masks.contains(input.get_node()) || holds_a_minimum(input.get_node(), before_softmax.contains(node));
        };
        if (passes_a_mask_on(node) && std::any_of(inputs.begin(), inputs.end(), is_mask)) {
            masks.insert(node);
        } else if (is_one_of(node, "Convolution ConvolutionBackpropData GroupConvolution MatMul")) {
            const ov::Node* user = only_user(node);
            if (is_one_of(user, "Add BatchNormInference") && takes_a_constant(user) &&
                !is_one_of(only_user(user), "Softmax")) {
                inside.insert(node);
            }
        } else if (is_square(node)) {
            mark_normalization(node, inside);
            mark_gelu(node, inside);
        } else if (is_power(node, 3)) {
            mark_gelu(node, inside);
        } else if (is_one_of(node, "Convert") && inputs[0].get_element_type() == ov::element::i32 &&
                   is_one_of(only_user(node), "Multiply")) {
            inside.insert(node);  // A sum of quantized products, before its scale.
        } else if (is_one_of(node, "Divide")) {
            mark_softmax(node, inside);
        } else if (is_one_of(node, "ScaledDotProductAttention") && inputs.size() > 3) {
            mark_given_mask(inputs[3].get_node(), inside);
        } else if (is_one_of(node, "Softmax")) {
            mark_masking(node, inside);
        }
    }
    inside.merge(masks);
    return inside;
}

}  // namespace opennpu::engine
