// The commands of `opennpu`. Each is a struct of flags and a function, which returns the exit status or throws.
//
// To add a command:
//   1. Declare its flags and its function here. A member `json` gives it --json.
//   2. Define the function in NAME_command.cpp, in tools/blobs, tools/machines or tools/models. CMake finds the file.
//   3. Describe the command and its flags to the parser, in command_line/main.cpp.
//   4. If it needs OpenVINO, it belongs in tools/models. Give its flags `kCommand` and `fields`, list the function in
//      models/dispatch.cpp, and put its JSON in a file that includes no OpenVINO header, such as models/reports.cpp.
#pragma once

#include <bit>
#include <filesystem>
#include <optional>
#include <tuple>

#include "base/error.hpp"
#include "base/system.hpp"
#include "tools/blobs/blob.hpp"
#include "tools/blobs/portable_trial.hpp"
#include "tools/machines/plugin_lists.hpp"

namespace opennpu::cli {

enum ExitStatus : int { Yes = 0, No = 1, CouldNot = 2 };

// The commands of tools/blobs and tools/machines are part of the program, and work without OpenVINO.

struct InspectFlags {
    std::filesystem::path blob;
    Scrutiny scrutiny;
    bool json = false;
};
ExitStatus inspect(const InspectFlags& flags);

struct CheckFlags {
    std::vector<std::filesystem::path> blobs;
    std::vector<std::string> requirements;
    std::vector<std::string> profiles;
    /// Inventories. With any, the answer is in laptops.
    std::vector<std::filesystem::path> fleets;
    /// The application's release of OpenVINO, if it uses Intel's plugin.
    std::optional<std::string> openvino;
    Scrutiny scrutiny;
    bool json = false;
};
ExitStatus check(const CheckFlags& flags);

struct BundleFlags {
    std::vector<std::filesystem::path> blobs;
    std::filesystem::path output;
    /// The member to take out of a bundle. If this is empty, the command makes a bundle.
    std::string member;
    std::string shape;
    bool assumes_same_model = false;
    bool json = false;
};
ExitStatus bundle(const BundleFlags& flags);

struct CacheFlags {
    std::filesystem::path folder;
    std::string profile;
    bool prune = false;
    bool json = false;
};
ExitStatus cache(const CacheFlags& flags);

struct ProfilesFlags {
    std::string action = "list";
    std::string profile;
    std::optional<std::string> virtual_profile;
    std::filesystem::path output;
    bool all = false;
    bool json = false;
};
ExitStatus profiles(const ProfilesFlags& flags);

struct CompilerFlags {
    std::string action = "show";
    std::string release;
    std::filesystem::path wheel;
    bool json = false;
};
ExitStatus compiler(const CompilerFlags& flags);

struct DoctorFlags {
    std::filesystem::path root;
    bool json = false;
};
ExitStatus doctor(const DoctorFlags& flags);

/// The refusal, on Windows, of a command that needs OpenNPU's own plugin or Linux's files.
inline Error needs_linux(const std::string& command) {
    return Error(
        "`opennpu " + command + "` needs Linux.",
        "OpenNPU's own plugin and Intel's compiler under Wine run only there.",
        "run it on Linux or in WSL, and bring the blob or the bundle here. On Windows, `opennpu.load` loads those, "
        "and `opennpu exec --virtual PROFILE` runs a program on a virtual NPU.");
}

struct ExecFlags {
    std::optional<std::string> profile;
    PluginChoice plugin = kIsWindows ? PluginChoice::Intel : PluginChoice::OpenNpu;
    bool require_npu = false;
    std::vector<std::string> command;
};
/// Returns the program's status, or that of a shell if it cannot be started. On Linux the program usually takes this
/// process over instead.
int exec(const ExecFlags& flags);

// The commands of tools/models are in a library for each family of OpenVINO. Its std::string may differ from the
// program's, so the flags cross over as bytes (base/wire.hpp). A flag that is missing from `fields` does not arrive.

/// Runs the command whose `kCommand` is `command`, and returns its exit status. It prints an error and does not throw.
extern "C" [[gnu::visibility("default")]] int opennpu_run_command(const char* command, const char* flags,
                                                                  std::size_t size) noexcept;

/// How a picture becomes an input. Each of its values, from 0 to 255, becomes (value - mean) / scale.
struct PictureFlags {
    std::string layout;
    /// Each is empty, or has one value, or one for each channel.
    std::vector<double> mean;
    std::vector<double> scale;
    bool is_bgr = false;

    auto fields() { return std::tie(layout, mean, scale, is_bgr); }
};

/// The edits that change a model's contract.
struct EditFlags {
    static constexpr std::uint32_t kUsualScale = 16;
    static bool is_exact_scale(std::int64_t factor) {
        return factor >= 2 && factor <= 65536 && std::has_single_bit(static_cast<std::uint64_t>(factor));
    }

    /// Each is "NAME=VALUE".
    std::vector<std::string> frozen;
    /// The tensors that become inputs, and those that become outputs.
    std::vector<std::string> cuts;
    std::vector<std::string> ends;
    /// What the residual stream is divided by. 0 leaves it.
    std::uint32_t scale = 0;

    bool is_empty() const { return frozen.empty() && cuts.empty() && ends.empty() && scale == 0; }
    auto fields() { return std::tie(frozen, cuts, ends, scale); }
};

struct RunFlags {
    static constexpr const char* kCommand = "run";

    std::filesystem::path file;
    std::optional<std::string> profile;
    PluginChoice plugin = PluginChoice::OpenNpu;
    std::string shapes;
    EditFlags edits;
    bool split = false;
    std::vector<std::string> inputs;
    PictureFlags pictures;
    std::uint64_t seed = 0;
    std::filesystem::path config;
    std::filesystem::path weights;
    std::filesystem::path save_folder;
    bool compare = false;
    std::filesystem::path reference;
    /// A negative tolerance stands for the default, which depends on the machine.
    double tolerance = -1;
    /// The folders of the samples, and of their expected results.
    std::filesystem::path samples;
    std::filesystem::path expected;
    std::vector<std::string> metrics;
    bool per_layer = false;
    bool json = false;

    auto fields() {
        return std::tie(file, profile, plugin, shapes, edits, split, inputs, pictures, seed, config, weights,
                        save_folder, compare, reference, tolerance, samples, expected, metrics, per_layer, json);
    }
};
ExitStatus run(const RunFlags& flags);

/// A value for all inputs, a value for all outputs, and a list "name:value,..." that overrides both for single ports.
struct PortValues {
    std::string inputs;
    std::string outputs;
    std::string by_name;

    auto fields() { return std::tie(inputs, outputs, by_name); }
};

struct CompileFlags {
    static constexpr const char* kCommand = "compile";

    std::filesystem::path model;
    std::string device = "NPU";
    std::filesystem::path output;
    std::filesystem::path config;
    PortValues tensor_types;
    PortValues tensor_layouts;
    PortValues model_layouts;
    std::string shapes;
    /// In place of `shapes`, for a bundle with members for each.
    std::vector<std::string> several_shapes;
    EditFlags edits;
    bool split = false;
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
        return std::tie(model, device, output, config, tensor_types, tensor_layouts, model_layouts, shapes,
                        several_shapes, edits, split, batch, profile_layers, log_level, raw, weightless, bundle,
                        portable, platforms, profiles, json);
    }
};
ExitStatus compile(const CompileFlags& flags);

struct PrepareFlags {
    static constexpr const char* kCommand = "prepare";

    std::filesystem::path model;
    std::filesystem::path output;
    std::string shapes;
    EditFlags edits;
    std::vector<std::string> platforms;
    std::string profile;
    std::filesystem::path config;
    bool json = false;

    auto fields() { return std::tie(model, output, shapes, edits, platforms, profile, config, json); }
};
ExitStatus prepare(const PrepareFlags& flags);

struct ReleaseFlags {
    static constexpr const char* kCommand = "release";

    std::filesystem::path manifest = "opennpu.toml";
    /// If this is empty, the folder is `release`, beside the manifest.
    std::filesystem::path folder;
    std::filesystem::path baseline;
    /// Empty for Intel's compiler.
    std::string profile;
    bool json = false;

    auto fields() { return std::tie(manifest, folder, baseline, profile, json); }
};
ExitStatus release(const ReleaseFlags& flags);

struct ReduceFlags {
    static constexpr const char* kCommand = "reduce";

    std::filesystem::path model;
    std::filesystem::path output;
    std::string platform;
    std::string shapes;
    std::filesystem::path config;
    std::string profile;
    /// The seconds that the whole search may take, or 0 for no limit.
    std::uint32_t stop_after = 0;
    bool json = false;

    auto fields() { return std::tie(model, output, platform, shapes, config, profile, stop_after, json); }
};
ExitStatus reduce(const ReduceFlags& flags);

struct PropertiesFlags {
    static constexpr const char* kCommand = "properties";

    std::string key;
    std::optional<std::string> profile;
    std::filesystem::path config;
    bool all = false;
    bool json = false;

    auto fields() { return std::tie(key, profile, config, all, json); }
};
ExitStatus properties(const PropertiesFlags& flags);

struct PortableTrialFlags {
    static constexpr const char* kCommand = kPortableTrialCommand;

    std::filesystem::path bundle;
    std::string profile_text;
    bool repairs = true;
    std::string shape;

    auto fields() { return std::tie(bundle, profile_text, repairs, shape); }
};
ExitStatus portable_trial(const PortableTrialFlags& flags);

}  // namespace opennpu::cli
