// A mishap of the engine's arithmetic as a finding.
#pragma once

#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu::virtual_npu {

/// "overflow", "underflow" or "integer".
const char* finding_kind_of(const protocol::Mishap& mishap);

std::string words_for(const protocol::Mishap& mishap);

}  // namespace opennpu::virtual_npu
