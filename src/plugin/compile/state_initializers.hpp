// Makes a model's states start from their initializers, which would otherwise be lost: a compiler drops them, and a
// plugin starts every state at zero.
#pragma once

#include <openvino/core/model.hpp>

namespace opennpu {

/// Gives each state whose initializer may not be zero a second state as a flag, named by `started_flag_name`. While the
/// flag is zero the graph reads the initializer instead of the state, and each inference sets the flag to one. This
/// changes `model`, so pass a copy. Call it after `shorten_state_names`.
void keep_state_initializers(ov::Model& model);

}  // namespace opennpu
