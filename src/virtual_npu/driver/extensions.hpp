#pragma once

#include "level_zero/declarations/npu_extensions.hpp"

namespace opennpu::virtual_npu {

/// Every slot is filled, and refuses a machine whose version lacks it. A real table would just end.
const ze::GraphTable& graph_table();
const ze::ProfilingTable& profiling_table();

}  // namespace opennpu::virtual_npu
