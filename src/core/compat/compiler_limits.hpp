// What Intel's compilers are known to refuse. A wrong refusal is worse than a missed one, so each row has evidence.
// docs/testing.md has the method.
#pragma once

#include "core/base/version.hpp"
#include "core/blob/operation.hpp"

namespace opennpu {

/// From this one on we have run them. Of older ones we have only read the sources.
inline constexpr Version kFirstMeasuredCompiler{8, 4};

struct Finding {
    std::string node;
    std::string type;
    /// A whole sentence, which names the node.
    std::string message;
};

/// One for each operation that this compiler would refuse for that architecture.
std::vector<Finding> find_limits(const std::vector<Operation>& operations, Version compiler,
                                 std::string_view architecture);

}  // namespace opennpu
