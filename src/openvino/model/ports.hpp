// Between an ov::Model's ports and our plain description of them.
#pragma once

#include <openvino/core/model.hpp>

#include "formats/port.hpp"

namespace opennpu {

Port describe_port(const ov::Output<const ov::Node>& port);
std::vector<Port> describe_ports(const std::vector<ov::Output<const ov::Node>>& ports);

ov::PartialShape partial_shape_of(const Port& port);
/// The port must be bounded.
ov::Shape largest_shape_of(const Port& port);

/// Throws `Error` for a name that is no element type of the NPU's.
ov::element::Type element_type_of(const Port& port);

/// Drivers have long described a boolean as a byte.
inline bool is_same_to_driver(ov::element::Type one, ov::element::Type other) {
    const auto is_byte = [](ov::element::Type type) { return type == ov::element::u8 || type == ov::element::boolean; };
    return one == other || (is_byte(one) && is_byte(other));
}

/// Throws `Error`, naming each port that an NPU cannot take and the remedy.
void require_npu_ports(const ov::Model& model);
/// The same, but an output may lack a bound, which a compiler may find for itself.
void require_npu_inputs(const ov::Model& model);

/// A model that has these ports and computes nothing. A layout that does not parse, or is missing, stays unset.
std::shared_ptr<ov::Model> model_with_ports(const ModelSummary& summary, const std::vector<std::string>& input_layouts,
                                            const std::vector<std::string>& output_layouts);

}  // namespace opennpu
