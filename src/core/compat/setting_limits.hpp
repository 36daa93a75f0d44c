#pragma once

#include <vector>

#include "core/blob/finding.hpp"
#include "core/blob/port.hpp"
#include "core/compat/compiler_target.hpp"

namespace opennpu {

/// One finding for each entry of NPU_COMPILATION_MODE_PARAMS that Intel's compiler would refuse.
std::vector<Finding> find_refused_settings(const OptionTexts& options, CompilerTarget target);

}  // namespace opennpu
