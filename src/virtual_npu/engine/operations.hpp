#pragma once

#include <openvino/core/model.hpp>

#include "formats/operation.hpp"

namespace opennpu::engine {

/// In an order in which they can run.
std::vector<Operation> operations_of(const ov::Model& model);

}  // namespace opennpu::engine
