#pragma once

#include <openvino/core/model.hpp>

namespace opennpu::engine {

/// Keeps the CPU plugin from merging the constants of neighbouring operations, which is right only for real numbers.
/// It would turn (1 - mask) * -3e38 + bias into mask * 3e38 + (-3e38 + bias), and so lose the bias.
void keep_written_order(ov::Model& model);

}  // namespace opennpu::engine
