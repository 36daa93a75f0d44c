#pragma once

#include <openvino/core/model.hpp>

#include "formats/operation.hpp"

namespace opennpu::engine {

/// Describes the model's operations without OpenVINO's types, in an order in which they can run, so that the virtual
/// compiler can judge them.
std::vector<Operation> operations_of(const ov::Model& model);

}  // namespace opennpu::engine
