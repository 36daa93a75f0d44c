// What Intel's compiler refuses among its own settings.
#pragma once

#include "compat/limits/compiler_target.hpp"

namespace opennpu {

/// One finding for each entry of NPU_COMPILATION_MODE_PARAMS that Intel's compiler would refuse.
std::vector<Finding> find_refused_settings(const OptionTexts& options, CompilerTarget target);

}  // namespace opennpu
