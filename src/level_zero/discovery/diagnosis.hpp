// Finds out from a machine's files why it has no NPU. It loads no driver, since the driver may be what is missing.
#pragma once

#include <string>
#include <vector>

#include "level_zero/discovery/system_tree.hpp"

namespace opennpu {

/// The state of one layer of the software that an NPU needs, such as the kernel module.
struct Layer {
    std::string name;
    bool healthy = true;
    std::string finding;
    /// Empty if the layer is healthy.
    std::string fix;
};

/// Examines every layer, from the hardware up. The first broken one is often the cause of those after it.
std::vector<Layer> diagnose(const SystemTree& system);

}  // namespace opennpu
