// A graph has no states and no shapes of its own: both become arguments.
#pragma once

#include <openvino/core/model.hpp>

#include "formats/port.hpp"

namespace opennpu::engine {

/// Turns each state into an input and an output, which follow the model's own in the order of their names.
void lower_states(ov::Model& model);

/// Gives each input the shape of its bounds, as NPU_DYNAMIC_SHAPE_TO_STATIC does. Throws `Error` if one has none.
void fix_inputs_at_bounds(ov::Model& model);

/// The ports of a lowered model, then a shape for each dynamic one. Throws `Error` for a port that no NPU takes.
/// Outputs that have no bounds take those of `bounded`.
ModelSummary arguments_of(const ov::Model& lowered, const std::vector<Port>& bounded);

}  // namespace opennpu::engine
