// The flags of the commands that need OpenVINO. Those are built for each family, whose std::string may not be the
// command line's, so the flags reach them as bytes: each one must be in its struct's `fields`.
#pragma once

#include "base/wire.hpp"
#include "tools/blobs/portable_trial.hpp"
#include "tools/machines/plugin_lists.hpp"

namespace opennpu {

/// A value for all inputs, one for all outputs, and "name:value,..." for single ports, which wins.
struct PortValues {
    std::string inputs;
    std::string outputs;
    std::string by_name;

    auto fields() { return std::tie(inputs, outputs, by_name); }
};

struct Conversions {
    PortValues tensor_types;
    PortValues tensor_layouts;
    PortValues model_layouts;

    auto fields() { return std::tie(tensor_types, tensor_layouts, model_layouts); }
};

namespace cli {

enum Status : int { Yes = 0, No = 1, CouldNot = 2 };

struct RunFlags {
    static constexpr const char* kCommand = "run";

    std::filesystem::path file;
    std::optional<std::string> profile;
    PluginChoice plugin = PluginChoice::OpenNpu;
    std::string shapes;
    std::vector<std::string> inputs;
    std::uint64_t seed = 0;
    std::filesystem::path config;
    std::filesystem::path weights;
    std::filesystem::path save_folder;
    bool compare = false;
    std::filesystem::path reference;
    /// Negative for the default of the machine.
    double tolerance = -1;
    bool json = false;

    auto fields() {
        return std::tie(file, profile, plugin, shapes, inputs, seed, config, weights, save_folder, compare, reference,
                        tolerance, json);
    }
};

struct CompileFlags {
    static constexpr const char* kCommand = "compile";

    std::filesystem::path model;
    std::string device = "NPU";
    std::filesystem::path output;
    std::filesystem::path config;
    Conversions conversions;
    std::string shapes;
    std::int64_t batch = 1;
    bool profile_layers = false;
    std::string log_level;
    bool raw = false;
    bool weightless = false;
    bool bundle = false;
    bool portable = false;
    std::vector<std::string> platforms;
    std::vector<std::string> profiles;
    bool json = false;

    auto fields() {
        return std::tie(model, device, output, config, conversions, shapes, batch, profile_layers, log_level, raw,
                        weightless, bundle, portable, platforms, profiles, json);
    }
};

struct ReduceFlags {
    static constexpr const char* kCommand = "reduce";

    std::filesystem::path model;
    std::filesystem::path output;
    std::string platform;
    std::string shapes;
    std::filesystem::path config;
    std::string profile;
    bool json = false;

    auto fields() { return std::tie(model, output, platform, shapes, config, profile, json); }
};

struct PropertiesFlags {
    static constexpr const char* kCommand = "properties";

    std::string key;
    std::optional<std::string> profile;
    std::filesystem::path config;
    bool all = false;
    bool json = false;

    auto fields() { return std::tie(key, profile, config, all, json); }
};

struct PortableTrialFlags {
    static constexpr const char* kCommand = kPortableTrialCommand;

    std::filesystem::path bundle;
    std::string profile_text;

    auto fields() { return std::tie(bundle, profile_text); }
};

/// What a family's library of commands exports. It reports its own errors, and returns the exit status.
extern "C" [[gnu::visibility("default")]] int opennpu_run_command(const char* command, const char* flags,
                                                                  std::size_t size) noexcept;

}  // namespace cli
}  // namespace opennpu
