// What Intel's compiler refuses because a shape is not fixed.
#pragma once

#include "compat/limits/compiler_target.hpp"

namespace opennpu {

/// Adds a finding for the first refused operation of each type, since one cause repeats in every layer of a model.
void find_refused_shapes(const std::vector<Operation>& operations, CompilerTarget target,
                         std::vector<Finding>& findings);

}  // namespace opennpu
