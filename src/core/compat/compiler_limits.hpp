// What Intel's compilers are known to refuse. A wrong refusal is worse than a missed one, so each row has evidence.
// docs/compiler-limits.md has the method.
#pragma once

#include "core/blob/finding.hpp"
#include "core/blob/operation.hpp"
#include "core/compat/compiler_target.hpp"

namespace opennpu {

/// What this compiler would refuse for that architecture, given those options: first among the options, and then one
/// finding for each operation.
std::vector<Finding> find_limits(const std::vector<Operation>& operations, Version compiler,
                                 std::string_view architecture, const OptionTexts& options);

}  // namespace opennpu
