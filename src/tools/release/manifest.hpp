// The manifest of a release: the fleet, and the models that must reach it. docs/releasing.md has its keys.
#pragma once

#include <map>
#include <set>

#include "compat/fleet.hpp"
#include "compat/intel_plugin.hpp"
#include "tools/accuracy/metrics.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/user_files/config_text.hpp"

namespace opennpu::cli {

struct Budget {
    std::optional<double> size_mib;
    std::optional<double> estimate_ms;
    /// The least share of the laptops that must get a precompiled member.
    std::optional<double> precompiled;
};

struct ManifestModel {
    /// The error for a mistake in the value of `key`, or in the model's table if it has no such key.
    Error mistake_in(const std::string& key, const Error& cause) const;
    /// What the manifest sets for that platform alone.
    std::vector<ConfigText::Entry> properties_of(const std::string& platform) const;
    std::string text_of_properties(const std::string& platform) const {
        return ConfigText{.entries = properties_of(platform)}.text();
    }

    /// It is safe as the name of a file, on Windows too.
    std::string name;
    /// The model's file as the manifest has it.
    std::string file;
    /// As `opennpu compile` would be given them, but for the output and the profile. The platforms are those of the
    /// fleet, without any that this model leaves out.
    CompileFlags flags;
    ConfigText config;
    std::map<std::string, std::vector<ConfigText::Entry>> properties_by_platform;
    std::vector<std::filesystem::path> samples;
    std::filesystem::path expected;
    PictureFlags pictures;
    std::vector<MetricLimit> limits;
    Budget budget;
    /// The line of each key, and of the table itself under the empty one. That of a limit is "metrics.OUTPUT".
    std::map<std::string, std::size_t> lines;
};

struct Manifest {
    /// Throws `Error`, with the line, for each mistake that can be seen without reading a model.
    static Manifest read(const std::filesystem::path& path);

    std::vector<FleetMachine> machines;
    /// The application's plugin, if the manifest names its release of OpenVINO.
    std::optional<IntelPlugin> plugin;
    /// In the order of the file.
    std::vector<ManifestModel> models;
};

}  // namespace opennpu::cli
