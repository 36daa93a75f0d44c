#include "openvino/model/fingerprint.hpp"

#include <fmt/core.h>

#include <openvino/op/loop.hpp>
#include <openvino/op/util/variable.hpp>
#include <unordered_map>

#include "base/checksum.hpp"
#include "openvino/model/constant_nodes.hpp"

namespace opennpu {
namespace {

using Bodies = ov::op::util::MultiSubGraphOp;

/// What a loop's description of a port holds besides the two indices: its slicing, or its back edge.
std::string details_of(const Bodies::InputDescription& input) {
    if (const auto* slice = ov::as_type<const Bodies::SliceInputDescription>(&input)) {
        return fmt::format("{} {} {} {} {}", slice->m_start, slice->m_stride, slice->m_part_size, slice->m_end,
                           slice->m_axis);
    }
    const auto* merged = ov::as_type<const Bodies::MergedInputDescription>(&input);
    return merged != nullptr ? std::to_string(merged->m_body_value_index) : "";
}

std::string details_of(const Bodies::OutputDescription& output) {
    if (const auto* joined = ov::as_type<const Bodies::ConcatOutputDescription>(&output)) {
        return fmt::format("{} {} {} {} {}", joined->m_start, joined->m_stride, joined->m_part_size, joined->m_end,
                           joined->m_axis);
    }
    const auto* last = ov::as_type<const Bodies::BodyOutputDescription>(&output);
    return last != nullptr ? std::to_string(last->m_iteration) : "";
}

/// Null unless the attribute is a `T`.
template <class T>
const T* attribute_as(ov::ValueAccessor<void>& attribute) {
    auto* typed = ov::as_type<ov::AttributeAdapter<T>>(&attribute);
    return typed != nullptr ? &typed->get() : nullptr;
}

/// The text of an attribute for which `ov::AttributeVisitor` has no typed overload. Empty for a type not listed here.
std::string text_of_structure(ov::ValueAccessor<void>& attribute) {
    std::string text;
    if (const auto* inputs = attribute_as<std::vector<Bodies::InputDescription::Ptr>>(attribute)) {
        for (const auto& input : *inputs) {
            text += fmt::format("{} {} {};", input->m_input_index, input->m_body_parameter_index, details_of(*input));
        }
    } else if (const auto* outputs = attribute_as<std::vector<Bodies::OutputDescription::Ptr>>(attribute)) {
        for (const auto& output : *outputs) {
            text += fmt::format("{} {} {};", output->m_output_index, output->m_body_value_index, details_of(*output));
        }
    } else if (const auto* ports = attribute_as<ov::op::v5::Loop::SpecialBodyPorts>(attribute)) {
        text = fmt::format("{} {}", ports->current_iteration_input_idx, ports->body_condition_output_idx);
    } else if (const auto* variable = attribute_as<std::shared_ptr<ov::op::util::Variable>>(attribute)) {
        text = (*variable)->get_info().variable_id;
    }
    return text;
}

template <class Value>
std::string stored_form(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
        return {reinterpret_cast<const char*>(&value), sizeof(value)};
    } else {  // A text or a list.
        std::string items = fmt::format("{}:", value.size());
        for (const auto& item : value) {
            items += stored_form(item);
        }
        return items;
    }
}

/// Gives `Base` the visitor's overload for each of `Values`.
template <class Base, class... Values>
struct VisitorOf : Base {};

template <class Base, class Value, class... Others>
struct VisitorOf<Base, Value, Others...> : VisitorOf<Base, Others...> {
    using VisitorOf<Base, Others...>::on_adapter;
    void on_adapter(const std::string& name, ov::ValueAccessor<Value>& attribute) override {
        this->texts[name] = stored_form(attribute.get());
    }
};

struct StructureVisitor : ov::AttributeVisitor {
    using ov::AttributeVisitor::on_adapter;
    void on_adapter(const std::string& name, ov::ValueAccessor<void>& attribute) override {
        texts[name] = text_of_structure(attribute);
    }
    void on_adapter(const std::string& name, ov::ValueAccessor<std::shared_ptr<ov::Model>>& body) override {
        texts[name] = std::to_string(fingerprint_of(*body.get()));
    }

    std::map<std::string, std::string> texts;
};

template <class... Values>
using VisitorOfValuesAndLists = VisitorOf<StructureVisitor, bool, Values..., std::vector<Values>...>;

std::string attributes_text(ov::Node& node) {
    VisitorOfValuesAndLists<std::string, float, double, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                            std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>
        visitor;
    node.visit_attributes(visitor);
    // With automatic padding, OpenVINO derives the pads from the input's shape, which must not count.
    if (const auto padding = visitor.texts.find("auto_pad");
        padding != visitor.texts.end() && padding->second != stored_form(std::string_view("explicit"))) {
        visitor.texts.erase("pads_begin");
        visitor.texts.erase("pads_end");
    }
    std::string text;
    for (const auto& [name, value] : visitor.texts) {
        text += fmt::format("{}={};", name, value);
    }
    return text;
}

std::string contents_text(const ov::op::v0::Constant& constant) {
    const std::string values = constant.get_element_type() == ov::element::string
                                   ? stored_form(constant.get_value_strings())
                                   : std::to_string(checksum(bytes_in(constant)));
    return fmt::format("{} {} {}", constant.get_element_type().get_type_name(), constant.get_shape().to_string(),
                       values);
}

}  // namespace

std::uint64_t fingerprint_of(const ov::Model& model) {
    // Each node's checksum covers those of its inputs, so the order in which a reader made the nodes does not matter.
    std::unordered_map<const ov::Node*, std::uint64_t> checksums;
    for (const auto& parameter : model.get_parameters()) {
        checksums.emplace(
            parameter.get(),
            checksum(as_bytes(fmt::format("{} {}", checksums.size(), parameter->get_element_type().get_type_name()))));
    }
    for (const auto& node : model.get_ordered_ops()) {
        if (checksums.contains(node.get())) {
            continue;
        }
        const auto* constant = ov::as_type<const ov::op::v0::Constant>(node.get());
        const char* version = node->get_type_info().version_id;
        std::string text = fmt::format("{} {} {}", node->get_type_name(), version != nullptr ? version : "",
                                       constant != nullptr ? contents_text(*constant) : attributes_text(*node));
        for (const auto& input : node->input_values()) {
            text += fmt::format(" {}:{}", checksums.at(input.get_node()), input.get_index());
        }
        checksums[node.get()] = checksum(as_bytes(text));
    }
    std::vector<std::uint64_t> ends;
    for (const auto& sink : model.get_sinks()) {
        ends.push_back(checksums.at(sink.get()));
    }
    std::sort(ends.begin(), ends.end());
    for (const auto& result : model.get_results()) {
        ends.push_back(checksums.at(result.get()));
    }
    return std::max<std::uint64_t>(1, checksum(as_bytes(stored_form(ends))));
}

}  // namespace opennpu
