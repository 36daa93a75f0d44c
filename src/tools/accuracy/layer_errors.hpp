#pragma once

#include <openvino/core/model.hpp>

#include "formats/port.hpp"
#include "tools/accuracy/layers.hpp"

namespace opennpu {

/// Gives each node its `numbered_name`, and returns a layer for each, with the name that the node had. The nodes in a
/// loop or a branch count as part of that.
std::vector<LayerFigures> number_layers(ov::Model& model);

/// Computes a numbered model with the virtual NPU's own rounding, and as the reference does, and compares the two at
/// each node. A layer gets its worst figures over the `samples`. `options` are the compiler's. This runs in the tool's
/// own process, since extra outputs would change where an NPU rounds. Throws.
void measure_layers(const ov::Model& model, const std::vector<ov::TensorVector>& samples, const OptionTexts& options,
                    std::vector<LayerFigures>& layers);

}  // namespace opennpu
