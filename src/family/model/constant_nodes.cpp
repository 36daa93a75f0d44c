#include "family/model/constant_nodes.hpp"

#include <openvino/op/util/read_value_base.hpp>
#include <openvino/op/util/shape_of_base.hpp>

namespace opennpu {

NodeSet constant_nodes(const ov::Model& model, bool with_shapes) {
    NodeSet constant;
    for (const auto& node : model.get_ordered_ops()) {
        const ov::OutputVector inputs = node->input_values();
        const auto is_constant = [&](const auto& input) { return constant.contains(input.get_node()); };
        const bool varies = ov::is_type<ov::op::v0::Parameter>(node) ||
                            ov::is_type<ov::op::util::ReadValueBase>(node) || ov::is_type<ov::op::Sink>(node);
        if ((with_shapes && ov::is_type<ov::op::util::ShapeOfBase>(node)) ||
            (!varies && std::all_of(inputs.begin(), inputs.end(), is_constant))) {
            constant.insert(node.get());
        }
    }
    return constant;
}

}  // namespace opennpu
