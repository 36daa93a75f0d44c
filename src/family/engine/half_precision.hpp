// A model of 16-bit arithmetic: where values are rounded. It does not give an NPU's own bits.
#pragma once

#include <openvino/core/model.hpp>

#include "family/engine/rounding.hpp"

namespace opennpu::engine {

/// Rounds the weights, and has each input and each operation's result rounded as the model runs.
void use_half_precision(ov::Model& model, const std::shared_ptr<OverflowWatch>& watch);

/// The tensor itself, unless it has 64-bit integers that do not fit 32 bits. Then a copy with their low halves.
ov::Tensor narrowed(const ov::Tensor& input, const std::string& name, OverflowWatch& watch);

}  // namespace opennpu::engine
