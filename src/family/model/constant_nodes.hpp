#pragma once

#include <openvino/core/model.hpp>
#include <unordered_set>

namespace opennpu {

using NodeSet = std::unordered_set<const ov::Node*>;

/// The constants, and what is computed from them alone, such as the unpacking of weights. With `with_shapes`, the
/// shape of any tensor counts as a constant.
NodeSet constant_nodes(const ov::Model& model, bool with_shapes);

}  // namespace opennpu
