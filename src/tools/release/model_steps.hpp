// The steps of a release that need OpenVINO. This header includes none of it, so that its users are built once.
#pragma once

#include "tools/accuracy/layers.hpp"
#include "tools/models/compile_targets.hpp"
#include "tools/release/manifest.hpp"

namespace opennpu::cli {

/// For each of a model's shapes, the samples that have it.
using SamplesByShape = std::vector<std::vector<std::filesystem::path>>;

std::string openvino_build();

/// Reads the model in each shape, and all its samples and their expected results. Throws the `Error` for a mistake in
/// the manifest.
SamplesByShape examine_model(const ManifestModel& model);

/// Has the compiler judge the model's properties on a trivial model. `profile` is empty for Intel's compiler. Throws
/// the `Error` for a mistake in the manifest.
void examine_properties(const ManifestModel& model, const std::string& profile);

/// As `compile_targets`.
std::filesystem::path compile_bundle(const ManifestModel& model, std::vector<CompileTarget>& targets,
                                     OutputFiles& files, const CompileHooks& hooks);

struct ShapeRun {
    std::filesystem::path bundle;
    /// The virtual NPU to run on, and the platform whose properties count.
    std::string profile;
    std::string platform;
    /// The place of the shape in the manifest, and its value of OPENNPU_SHAPE.
    std::size_t shape;
    std::string shape_text;
    std::vector<std::filesystem::path> samples;
};

/// Imports one shape of the bundle, and measures each output on the samples. Without samples it runs seeded values
/// once, and measures nothing. Throws.
std::vector<OutputAccuracy> run_samples(const ManifestModel& model, const ShapeRun& run);

/// As `view_layers`, on the first of `samples`, or on seeded values if there are none.
LayerView view_layers_of(const ManifestModel& model, std::size_t shape,
                         const std::vector<std::filesystem::path>& samples, const std::string& platform);

}  // namespace opennpu::cli
