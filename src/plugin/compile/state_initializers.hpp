#pragma once

#include <openvino/core/model.hpp>

namespace opennpu {

/// A compiler drops a state's initializer, and a plugin starts every state at zero. So in a private copy, each state
/// whose initializer may not be zero gets a second state, named by `started_flag_name`. While that is zero the graph
/// takes the initializer in place of the state, and each inference sets it to one. Call it after `shorten_state_names`.
void keep_state_initializers(ov::Model& model);

}  // namespace opennpu
