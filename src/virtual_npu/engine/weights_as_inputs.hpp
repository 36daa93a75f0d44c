// NPUW passes a language model's weights as inputs. The CPU plugin would unpack all of them to f32 for every token,
// which takes several times as long as the token itself.
#pragma once

#include <openvino/core/model.hpp>

namespace opennpu::engine {

/// Has compressed inputs read where they lie, if one row is multiplied by them or if rows are gathered from them.
/// Each such input becomes one of plain bytes, so that the CPU plugin leaves it alone.
void read_weights_in_place(ov::Model& model);

}  // namespace opennpu::engine
