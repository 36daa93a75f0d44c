// Finds out from a machine's files why it has no NPU. It loads no driver, since the driver may be what is missing.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace opennpu {

/// The state of one layer of the software that an NPU needs, such as the kernel module.
struct Layer {
    std::string name;
    bool healthy = true;
    std::string finding;
    /// Empty if the layer is healthy.
    std::string fix;
};

/// The file system to examine, which may be another machine's.
struct SystemTree {
    std::filesystem::path root = "/";
    /// Searched for libraries before the system's own folders.
    std::vector<std::filesystem::path> library_folders;

    /// This machine, as this process sees it. `openvino_folder` holds the libopenvino in use.
    static SystemTree of_this_process(const std::filesystem::path& openvino_folder);
};

/// Examines every layer, from the hardware up. The first broken one is often the cause of those after it.
std::vector<Layer> diagnose(const SystemTree& system);

}  // namespace opennpu
