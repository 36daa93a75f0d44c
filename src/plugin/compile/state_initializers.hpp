// Prepares a model's states for a compiler. Two things would otherwise be lost: a name that is too long for the driver,
// and an initializer, since a compiler drops it and a plugin starts every state at zero.
#pragma once

#include <openvino/core/model.hpp>

namespace opennpu {

/// Renames each state to its `fitting_name`, and returns the original names of those that changed. It then gives each
/// state whose initializer may not be zero a second state as a flag, named by `started_flag_name`. While the flag is
/// zero the graph reads the initializer instead of the state, and each inference sets the flag to one. This changes
/// `model`, so pass a copy.
std::vector<std::string> prepare_states(ov::Model& model);

}  // namespace opennpu
