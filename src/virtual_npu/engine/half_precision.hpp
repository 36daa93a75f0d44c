// A model of 16-bit arithmetic: where values are rounded. It does not give an NPU's own bits.
#pragma once

#include <openvino/core/model.hpp>

#include "formats/port.hpp"

namespace opennpu::engine {

/// Rounds the weights, and has each input and each operation's result rounded as the model runs. The model gains a
/// last input, for a `Watch`. `options` are the compiler's, which may ask for higher precision in some operations.
void use_half_precision(ov::Model& model, const OptionTexts& options);

}  // namespace opennpu::engine
