// Finds the parts of a model that do not depend on its inputs. Raw pointers and bytes last as long as the model.
#pragma once

#include <openvino/core/model.hpp>
#include <openvino/op/constant.hpp>
#include <unordered_set>

#include "base/bytes.hpp"

namespace opennpu {

using NodeSet = std::unordered_set<const ov::Node*>;

/// The constants, and what is computed from them alone, such as the unpacking of weights. With `with_shapes`, the
/// shape of any tensor counts as a constant.
NodeSet constant_nodes(const ov::Model& model, bool with_shapes);

/// The model's own constants in order, and then those in the bodies of its loops and branches.
std::vector<std::shared_ptr<ov::op::v0::Constant>> constants_in(const ov::Model& model);

/// A constant's data, without a copy. Do not call it for strings, whose bytes are not in one place.
inline Bytes bytes_in(const ov::op::v0::Constant& constant) {
    return {static_cast<const std::uint8_t*>(constant.get_data_ptr()), constant.get_byte_size()};
}

}  // namespace opennpu
