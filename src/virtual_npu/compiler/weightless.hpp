#pragma once

#include "formats/model_parts.hpp"
#include "formats/virtual_payload.hpp"
#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu::virtual_npu {

/// The payloads of a weightless compile: the init graphs, and last the main graph. `head` is the head that an ordinary
/// payload would have, and `marked` lists the constants that may be left out. docs/formats.md has the form.
std::vector<std::string> weightless_payloads(VirtualPayload head, const ModelParts& parts,
                                             const std::vector<protocol::OriginalWeight>& marked);

}  // namespace opennpu::virtual_npu
