// Asks Intel's compiler whether it accepts a model, for a profile with +real-compiler. The virtual NPU cannot run that
// compiler's payload, so only a few facts about it are kept.
#pragma once

#include "compat/profile.hpp"
#include "formats/virtual_payload.hpp"
#include "intel_compiler/client/intel_compiler.hpp"
#include "virtual_npu/compiler/flag_parser.hpp"

namespace opennpu::virtual_npu {

/// Gives `head` the compiler's descriptor and its estimate of the time. Returns the outputs with only their shapes set:
/// each dimension runs from 0 to the size that the compiler gave it. Blocks for a whole compilation, unless an earlier
/// answer is on the disk. Throws `Error` with the compiler's refusal, or if it is stopped. `timeout` is that of
/// `CompilerRequest`.
std::vector<Port> add_real_verdict(VirtualPayload& head, IntelCompiler& compiler, const Profile& machine,
                                   Bytes serialized, ParsedFlags flags, bool is_weightless,
                                   std::optional<std::uint32_t> timeout);

}  // namespace opennpu::virtual_npu
