#include "openvino/model/constant_nodes.hpp"

#include <algorithm>
#include <openvino/op/util/multi_subgraph_base.hpp>
#include <openvino/op/util/read_value_base.hpp>
#include <openvino/op/util/shape_of_base.hpp>

namespace opennpu {

NodeSet constant_nodes(const ov::Model& model, bool with_shapes) {
    NodeSet constant;
    for (const auto& node : model.get_ordered_ops()) {
        const auto is_constant = [&](const auto& input) { return constant.contains(input.get_node()); };
        const bool varies = ov::is_type<ov::op::v0::Parameter>(node) ||
                            ov::is_type<ov::op::util::ReadValueBase>(node) || ov::is_type<ov::op::Sink>(node);
        if ((with_shapes && ov::is_type<ov::op::util::ShapeOfBase>(node)) ||
            (!varies && std::ranges::all_of(node->input_values(), is_constant))) {
            constant.insert(node.get());
        }
    }
    return constant;
}

std::vector<std::shared_ptr<ov::op::v0::Constant>> constants_in(const ov::Model& model) {
    std::vector<std::shared_ptr<ov::op::v0::Constant>> constants;
    std::vector<std::shared_ptr<ov::Model>> bodies;
    for (const auto& node : model.get_ordered_ops()) {
        if (auto constant = ov::as_type_ptr<ov::op::v0::Constant>(node)) {
            constants.push_back(std::move(constant));
        } else if (const auto outer = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(node)) {
            bodies.insert(bodies.end(), outer->get_functions().begin(), outer->get_functions().end());
        }
    }
    for (const auto& body : bodies) {
        std::ranges::move(constants_in(*body), std::back_inserter(constants));
    }
    return constants;
}

}  // namespace opennpu
