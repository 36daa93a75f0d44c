#pragma once

#include <openvino/core/model.hpp>

#include "openvino/model/constant_nodes.hpp"

namespace opennpu::engine {

/// Operations that only move values or choose among them.
inline constexpr std::string_view kMovingOperations =
    "Broadcast Concat DepthToSpace Gather GatherElements GatherND Identity Pad Reshape Roll ScatterNDUpdate "
    "ScatterUpdate Select ShuffleChannels Slice SpaceToDepth Split Squeeze StridedSlice Tile Transpose Unsqueeze "
    "VariadicSplit";

/// The nodes whose results never exist as 16-bit values on an NPU, since it computes them inside one step: a product
/// with its bias, a normalization, a softmax or a GELU that is spelled out, and an attention mask up to its softmax.
NodeSet nodes_inside_steps(const ov::Model& model);

}  // namespace opennpu::engine
