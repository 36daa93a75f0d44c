// What Intel's compiler makes of a model, for a profile with +real-compiler.
#pragma once

#include "compat/profile.hpp"
#include "formats/port.hpp"
#include "intel_compiler/client/intel_compiler.hpp"
#include "virtual_npu/compiler/flag_parser.hpp"

namespace opennpu::virtual_npu {

struct RealVerdict {
    std::string descriptor;
    std::optional<double> estimate_ms;
    /// Only their shapes are known, each at its bound.
    std::vector<Port> outputs;
};

/// Compiles, unless the answer is on the disk. Throws `Error` with the compiler's refusal.
RealVerdict real_verdict(IntelCompiler& compiler, const Profile& machine, Bytes serialized, ParsedFlags flags,
                         bool is_weightless);

}  // namespace opennpu::virtual_npu
