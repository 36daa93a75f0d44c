// What Intel's compilers are known to refuse. A wrong refusal is worse than a missed one, so each row has evidence.
// docs/compiler-limits.md has the method.
#pragma once

#include "compat/limits/compiler_target.hpp"
#include "formats/finding.hpp"
#include "formats/operation.hpp"

namespace opennpu {

/// What this compiler would refuse for that architecture, given those options: first among the options, and then one
/// finding for each operation.
std::vector<Finding> find_limits(const std::vector<Operation>& operations, Version compiler,
                                 std::string_view architecture, const OptionTexts& options);

}  // namespace opennpu
