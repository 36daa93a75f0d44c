#include "family/plugin/weightless.hpp"

#include <fmt/core.h>

#include <openvino/frontend/manager.hpp>
#include <openvino/runtime/core.hpp>

#include "core/base/checksum.hpp"
#include "core/base/files.hpp"
#include "core/blob/architectures.hpp"
#include "core/blob/metadata.hpp"
#include "family/config/option_table.hpp"

namespace opennpu {
namespace {

constexpr const char* kSameWeightsHint = "pass the very weights that the blob was compiled from.";

FindWeight weights_in_model(const std::shared_ptr<const ov::Model>& model) {
    return [model, find = weights_in(original_weights_of(*model))](std::uint64_t offset, std::uint64_t size) {
        return find(offset, size);
    };
}

std::shared_ptr<const ov::Model> read_onnx(const std::filesystem::path& path) {
    open_file(path, "The file of weights");
    const std::string summary = fmt::format("The weights in {} cannot be read.", quote(path.string()));
    try {
        // The core would go on to its other readers, which complain on standard error.
        ov::frontend::FrontEndManager readers;
        if (!readers.load_by_framework("onnx")->supported(path.string())) {
            throw Error(summary, "it is no ONNX model.", kSameWeightsHint);
        }
        return ov::Core().read_model(path.string());
    } catch (const ov::Exception& error) {
        throw Error(summary, message_of(error), kSameWeightsHint);
    }
}

}  // namespace

OriginalWeights prepare_weightless(const CompilePlan& plan, bool is_wanted, ov::Model& model, OptionTexts& options) {
    constexpr Key kMethod("NPU_SEPARATE_WEIGHTS_VERSION");
    const FilteredConfig filtered = plan.settings.filtered();
    const bool is_possible = is_wanted && filtered.compiler_accepts(Key("ENABLE_WEIGHTLESS"));
    OriginalWeights weights = is_possible
                                  ? mark_original_weights(model, architecture_like(plan.target).most_elements_outside)
                                  : OriginalWeights();
    if (weights.empty()) {
        if (is_wanted) {
            plan.settings.config.log().notice(fmt::format(
                "this blob is not weightless, since {}.",
                is_possible ? "the model has no weights that were read from a file" : "the compiler is too old"));
        }
        if (options.contains("ENABLE_WEIGHTLESS")) {
            options["ENABLE_WEIGHTLESS"] = "NO";
        }
        return {};
    }
    options["ENABLE_WEIGHTLESS"] = "YES";
    if (filtered.compiler_accepts(kMethod)) {
        const std::string& method =
            options.emplace(kMethod.option().key, plan.compiler.is_in_plugin() ? "ONE_SHOT" : "ITERATIVE")
                .first->second;
        if (method == "ONE_SHOT" && !plan.compiler.is_in_plugin()) {
            throw Error("NPU_SEPARATE_WEIGHTS_VERSION=ONE_SHOT was refused.",
                        "the driver's compiler gives one graph at a time.",
                        "use ITERATIVE, or NPU_COMPILER_TYPE=PLUGIN.");
        }
    }
    return weights;
}

Artifact compile_weightless(const CompilerAdapter& compiler, CompileJob job, OptionTexts options,
                            const std::function<std::string(const OptionTexts&)>& flags_with) {
    if (const auto method = options.find("NPU_SEPARATE_WEIGHTS_VERSION");
        method != options.end() && method->second == "ONE_SHOT") {
        job.is_weightless = true;
        return compiler.compile(std::move(job));
    }
    std::vector<Artifact> inits;
    while (inits.size() <= kMostInitGraphs) {
        options["WS_COMPILE_CALL_NUMBER"] = std::to_string(inits.size());
        job.flags = flags_with(options);
        Artifact graph = compiler.compile(job);
        if (original_offsets(graph).empty()) {
            graph.inits = std::move(inits);
            return graph;
        }
        inits.push_back(std::move(graph));
    }
    throw Error("The model cannot be compiled without its weights.",
                fmt::format("the compiler gave more than the limit of {} init graphs.", kMostInitGraphs),
                "compile it with them.");
}

std::uint64_t checksum_of_originals(const Artifact& model, const OriginalWeights& weights) {
    WeightChecksums checksums;
    try {
        for (const Artifact& init : model.inits) {
            for (const std::uint64_t offset : original_offsets(init)) {
                checksums[offset] = checksum(weights.at(offset));
            }
        }
    } catch (const std::exception&) {
        return 0;
    }
    return checksums.empty() ? 0 : checksum_of_weights(checksums);
}

Error wrong_weights(const std::string& why) { return Error("The weights are not this blob's.", why, kSameWeightsHint); }

FindWeight weights_in(OriginalWeights weights) {
    return [all = std::move(weights)](std::uint64_t offset, std::uint64_t size) {
        const auto found = all.find(offset);
        if (found == all.end() || found->second.size() != size) {
            throw wrong_weights(fmt::format(
                "the model has no constant of {} bytes that was read from offset {} of a file.", size, offset));
        }
        return Source(found->second);
    };
}

FindWeight weights_in(const Source& file, std::string name) {
    return [file, subject = std::move(name)](std::uint64_t offset, std::uint64_t size) {
        if (offset > file.size() || size > file.size() - offset) {
            throw wrong_weights(
                fmt::format("it reads {} bytes at offset {}, and {} has {}.", size, offset, subject, file.size()));
        }
        return file.slice(offset, size);
    };
}

FindWeight weights_for_import(const std::shared_ptr<const ov::Model>& model, const Config& config) {
    std::filesystem::path path = config.get<std::string>(Key("WEIGHTS_PATH"));
    const std::string extension = to_lower(path.extension().string());
    if (model || extension == ".onnx") {
        return weights_in_model(model ? model : read_onnx(path));
    }
    if (path.empty()) {
        throw Error("The blob needs its weights.",
                    "it is weightless, as ENABLE_WEIGHTLESS or CACHE_MODE=optimize_size has asked. Earlier releases of "
                    "OpenNPU wrote a full blob all the same.",
                    "pass the model's .bin or .onnx file as WEIGHTS_PATH, or the model as MODEL_PTR; or compile "
                    "without that option.");
    }
    const auto stream = std::make_shared<std::ifstream>(
        open_file(extension == ".xml" ? path.replace_extension(".bin") : path, "The file of weights"));
    return [stream, find = weights_in(Source(*stream), quote(path.string()))](
               std::uint64_t offset, std::uint64_t size) { return find(offset, size); };
}

}  // namespace opennpu
