// The checksums by which a release knows that a step's inputs are as they were. A file counts by its contents, so that
// a new checkout, or a new installation of the same tools, finds its work done. Each function throws `Error`.
#pragma once

#include "tools/release/manifest.hpp"

namespace opennpu::cli {

std::string key_from(const std::vector<std::string>& parts);
std::string key_of_file(const std::filesystem::path& file);

/// Of OpenNPU, OpenVINO, the compiler, and the variables that change a compile. `profile` is empty for Intel's
/// compiler.
std::string key_of_tools(const std::string& profile);

struct ModelKeys {
    ModelKeys(const ManifestModel& model, const std::string& tools);

    /// Of the tools, the model's files, its edits, and the properties for all platforms.
    std::string source;
    /// Of those and the shapes, the samples, and which metrics are asked for.
    std::string samples;
    /// Of the source, the shapes, and the platforms with their properties.
    std::string build;
};

}  // namespace opennpu::cli
