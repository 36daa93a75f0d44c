#pragma once

#include <openvino/core/model.hpp>

#include "openvino/model/constant_nodes.hpp"

namespace opennpu::engine {

/// The nodes whose results must not be rounded to f16, because an NPU computes them inside one larger step: a product
/// with its bias, a normalization, a softmax or a GELU that is spelled out, and an attention mask up to its softmax.
NodeSet nodes_inside_steps(const ov::Model& model);

}  // namespace opennpu::engine
