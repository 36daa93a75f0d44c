// Between an ov::Model's ports and our plain description of them.
#pragma once

#include <openvino/core/model.hpp>

#include "core/blob/port.hpp"

namespace opennpu {

Port describe_port(const ov::Output<const ov::Node>& port);
std::vector<Port> describe_ports(const std::vector<ov::Output<const ov::Node>>& ports);

ov::PartialShape partial_shape_of(const Port& port);
/// The port must be bounded.
ov::Shape largest_shape_of(const Port& port);
bool is_dynamic(const Port& port);

/// Throws `Error` for a name that is no element type of the NPU's.
ov::element::Type element_type_of(const Port& port);

/// The size of the port's largest value. Throws `Error` if it is unbounded or absurd.
std::size_t largest_byte_size(const Port& port);

/// Throws `Error`, naming each port that an NPU cannot take and the remedy.
void require_npu_ports(const ov::Model& model);

/// A model that has these ports and computes nothing. A layout that does not parse, or is missing, stays unset.
std::shared_ptr<ov::Model> model_with_ports(const ModelSummary& summary, const std::vector<std::string>& input_layouts,
                                            const std::vector<std::string>& output_layouts);

}  // namespace opennpu
