// Why a machine has no NPU, told from its files. It needs no driver, since the driver may be what is missing.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace opennpu {

struct Layer {
    std::string name;
    bool healthy = true;
    std::string finding;
    /// Empty if it is healthy.
    std::string fix;
};

struct SystemTree {
    std::filesystem::path root = "/";
    /// Searched for libraries before the system's own folders.
    std::vector<std::filesystem::path> library_folders;

    /// This machine, as this process sees it. `openvino_folder` holds the libopenvino in use.
    static SystemTree of_this_process(const std::filesystem::path& openvino_folder);
};

/// From the hardware up. A broken layer may well break those after it.
std::vector<Layer> diagnose(const SystemTree& system);

/// The first broken layer with its fix, or if every file is in place, what Level Zero itself said.
Error explain_missing_device(const Error& from_level_zero, const SystemTree& system);

}  // namespace opennpu
