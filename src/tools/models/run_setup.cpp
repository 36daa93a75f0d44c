#include "tools/models/run_setup.hpp"

#include <fmt/core.h>

#include "compat/platforms.hpp"
#include "tools/blobs/blob_file.hpp"
#include "tools/machines/local_machine.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {

std::optional<BlobFacts> blob_in(const RunFlags& flags, bool config_names_weights) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(flags.file, ignored)) {
        return std::nullopt;
    }
    const BlobFile file(flags.file);
    if (!file.looks_like_npu() && flags.file.extension() != ".blob") {
        return std::nullopt;
    }
    const bool needs_reference = flags.expected.empty() && (!flags.samples.empty() || !flags.metrics.empty());
    for (const auto& [is_given, flag] :
         {std::pair(flags.compare, "--compare-cpu"), std::pair(flags.per_layer, "--per-layer"),
          std::pair(needs_reference, "Accuracy without --expect")}) {
        if (is_given && flags.reference.empty()) {
            throw Error(fmt::format("{} needs a model.", flag), "this is a blob.", "add --reference MODEL.");
        }
    }
    const bool has_several_shapes = file.own_bundle().value_or(Bundle()).shape_count() > 1;
    if (flags.reference.empty() && !flags.shapes.empty() && !has_several_shapes) {
        throw Error("--shape needs a model.", "this is a blob, whose shapes are fixed.",
                    "compile it again with -shape.");
    }
    if (flags.reference.empty() && !flags.edits.is_empty()) {
        throw Error("--freeze, --cut, --end-at and --scale-activations need a model.", "this is a blob.",
                    "pass them to `opennpu compile`.");
    }
    const Blob first = file.read().front();
    if (!first.container) {
        print_note("this file has no metadata, so it runs without its batch and layouts: " + std::string(kRawNote));
    }
    if (first.is_weightless && file.bundle_kind() == nullptr && flags.weights.empty() && !config_names_weights) {
        throw Error("The blob needs its weights.", "it is weightless.",
                    "name their .bin or .onnx file with --weights.");
    }
    return BlobFacts{first.descriptor, !first.container, is_bundle(file.bytes()), has_several_shapes};
}

std::string default_machine(const std::optional<BlobFacts>& blob) {
    if (std::string named = profile_from_environment(); !named.empty() || real_machine()) {
        return named;
    }
    const auto* fitting = std::ranges::find_if(kPlatforms, [&](const Platform& platform) {
        return blob && !platform.profile.empty() &&
               blob->descriptor.find(fmt::format("npu={}", platform.architecture)) != std::string::npos;
    });
    std::string profile(fitting != kPlatforms.end() ? fitting->profile : "lunar-lake");
    print_note(
        fmt::format("there is no NPU here, so this runs on the virtual NPU {}. `opennpu doctor` says why.", profile));
    return profile;
}

}  // namespace opennpu::cli
