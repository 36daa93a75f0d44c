#pragma once

#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu::virtual_npu {

/// Records a mishap of the engine's 16-bit arithmetic as a finding, and warns of it unless it is a repeat.
void report_mishap(const protocol::Mishap& mishap);

}  // namespace opennpu::virtual_npu
