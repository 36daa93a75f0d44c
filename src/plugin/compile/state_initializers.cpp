#include "plugin/compile/state_initializers.hpp"

#include <openvino/op/assign.hpp>
#include <openvino/op/greater.hpp>
#include <openvino/op/maximum.hpp>
#include <openvino/op/read_value.hpp>
#include <openvino/op/select.hpp>
#include <openvino/op/squeeze.hpp>

#include "base/text.hpp"
#include "formats/argument_names.hpp"
#include "openvino/model/constant_nodes.hpp"

namespace opennpu {
namespace {

bool is_surely_zero(const ov::Node& node) {
    if (const auto* constant = ov::as_type<const ov::op::v0::Constant>(&node)) {
        return as_text(bytes_in(*constant)).find_first_not_of('\0') == std::string_view::npos;
    }
    return has_word("Broadcast Convert ConvertLike Reshape Squeeze Tile Transpose Unsqueeze", node.get_type_name()) &&
           is_surely_zero(*node.get_input_node_ptr(0));
}

std::shared_ptr<ov::Node> one_real(float value) { return ov::op::v0::Constant::create(ov::element::f32, {1}, {value}); }

/// Adds the flag of that state to the model. Returns a boolean that is true once an inference has run.
ov::Output<ov::Node> add_started_flag(ov::Model& model, const std::string& state) {
    const auto flag = std::make_shared<ov::op::util::Variable>(
        ov::op::util::VariableInfo{ov::PartialShape{1}, ov::element::f32, started_flag_name(state)});
    const auto read = std::make_shared<ov::op::v6::ReadValue>(one_real(0), flag);
    model.add_variables({flag});
    model.add_sinks(
        {std::make_shared<ov::op::v6::Assign>(std::make_shared<ov::op::v1::Maximum>(read, one_real(1)), flag)});
    return std::make_shared<ov::op::v1::Greater>(read, one_real(0));
}

}  // namespace

std::vector<std::string> prepare_states(ov::Model& model) {
    if (model.get_variables().empty()) {
        return {};
    }
    std::vector<std::string> long_names;
    for (const auto& variable : model.get_variables()) {
        if (const std::string name = variable->get_info().variable_id; fitting_name(name) != name) {
            variable->update({variable->get_info().data_shape, variable->get_info().data_type, fitting_name(name)});
            long_names.push_back(name);
        }
    }
    std::set<std::string> assigned;
    for (const auto& sink : model.get_sinks()) {
        if (const auto assign = ov::as_type_ptr<ov::op::util::AssignBase>(sink)) {
            assigned.insert(assign->get_variable_id());
        }
    }
    std::map<std::string, ov::Output<ov::Node>> flags;
    for (const auto& node : model.get_ordered_ops()) {
        const auto read = ov::as_type_ptr<ov::op::util::ReadValueBase>(node);
        // A state without a fixed shape is left alone, since the compiler will refuse it with its own message.
        if (!read || read->get_input_size() == 0 || is_surely_zero(*read->get_input_node_ptr(0)) ||
            read->get_output_partial_shape(0).is_dynamic()) {
            continue;
        }
        const std::string state = read->get_variable_id();
        if (!flags.contains(state)) {
            flags[state] = add_started_flag(model, state);
        }
        const ov::Shape shape = read->get_output_shape(0);
        const auto consumers = read->output(0).get_target_inputs();
        const auto value = std::make_shared<ov::op::v1::Select>(
            shape.empty() ? std::make_shared<ov::op::v0::Squeeze>(flags[state]) : flags[state], read,
            read->input_value(0));
        value->set_friendly_name(read->get_friendly_name() + "/initialized");
        for (auto consumer : consumers) {
            consumer.replace_source_output(value);
        }
        read->set_argument(0, ov::op::v0::Constant::create(read->get_output_element_type(0), shape, {0}));
        // If the model never assigns the state, we must: the next inference expects to find the initializer there.
        if (assigned.insert(state).second) {
            model.add_sinks({std::make_shared<ov::op::v6::Assign>(value, read->get_variable())});
        }
    }
    return long_names;
}

}  // namespace opennpu
