// A model's ports as the arguments of a driver's graph. A graph keeps no states and knows no dynamic shapes, so the
// caller passes both as further arguments.
#pragma once

#include <openvino/core/model.hpp>

#include "formats/port.hpp"

namespace opennpu::engine {

/// Turns each state into an input and an output, which follow the model's own in the order of their names.
void lower_states(ov::Model& model);

/// Gives each input the shape of its bounds, as NPU_DYNAMIC_SHAPE_TO_STATIC does. Throws `Error` if one has none.
void fix_inputs_at_bounds(ov::Model& model);

/// The ports of a model whose states are lowered, followed by a shape for each dynamic one. An output that has no
/// bounds takes those of its counterpart in `bounded`. Throws `Error` for a port that no NPU takes.
ModelSummary arguments_of(const ov::Model& lowered, const std::vector<Port>& bounded);

}  // namespace opennpu::engine
