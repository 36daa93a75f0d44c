// The part of `compile` that needs no OpenVINO, and so is built once: which blobs to make, and the report of them.
#pragma once

#include "os/output_files.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/user_files/config_text.hpp"

namespace opennpu::cli {

/// One blob to make.
struct CompileTarget {
    /// The profile is empty for Intel's compiler, and the platform is empty for the device's own.
    std::string profile;
    std::string platform;
    std::filesystem::path output;
    /// The place in `shapes_of` the flags. The targets of one shape follow each other.
    std::size_t shape = 0;
    /// These win over the config file's.
    std::vector<ConfigText::Entry> own_properties;

    // The compile fills in the rest.
    std::string shape_text;
    std::string requirements;
    ModelReport cures;
    std::optional<double> estimate_ms;
    /// Only a member of a bundle has a size and notes.
    std::uint64_t size = 0;
    std::vector<std::string> notes;
    /// Tells it from the other members that this model file has had, if `CompileHooks::find_earlier` is set.
    std::uint64_t key = 0;
    std::optional<Error> failure;
};

/// What `release` adds to a compile. No two calls of these overlap.
struct CompileHooks {
    /// For a portable bundle. If a member with the target's key was made before, it fills in the target's requirements,
    /// cures and notes, and returns what writes that member. Otherwise it returns null.
    std::function<WriteContents(CompileTarget&)> find_earlier;
    std::function<void(const CompileTarget&)> on_finished;
    /// A target that fails is left out of the bundle, and the others are still compiled.
    bool goes_on_after_failure = false;
};

inline bool is_bundled(const CompileFlags& flags) {
    return flags.bundle || flags.portable || !flags.several_shapes.empty();
}

/// The text of each shape to compile for. There is at least one, which may be empty.
inline std::vector<std::string> shapes_of(const CompileFlags& flags) {
    return flags.several_shapes.empty() ? std::vector{flags.shapes} : flags.several_shapes;
}

/// Throws `Error` if flags conflict or an output cannot be written, so that no compile is wasted. `is_raw` and
/// `is_weightless` say what the flags and the config file ask for together. `other_inputs` are the files that are read
/// besides the model and the config file.
std::vector<CompileTarget> plan_targets(const CompileFlags& flags, bool is_raw, bool is_weightless,
                                        std::vector<std::filesystem::path> other_inputs);

/// How many compiles of a model with that many bytes of weights this machine has the cores and the memory for.
std::size_t compiles_at_once(std::uint64_t weights, bool is_virtual);

/// Prints what was made. Call it once the files are published.
void report_targets(const CompileFlags& flags, std::vector<CompileTarget>& targets);

}  // namespace opennpu::cli
