#include "plugin/compile/weightless.hpp"

#include <fmt/core.h>

#include "base/checksum.hpp"
#include "formats/architectures.hpp"
#include "plugin/compile/build_flags.hpp"
#include "plugin/import_export/given_weights.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {

OriginalWeights prepare_weightless(const CompilePlan& plan, bool keeps_weights, ov::Model& model,
                                   OptionTexts& options) {
    constexpr Key kMethod("NPU_SEPARATE_WEIGHTS_VERSION");
    const Config& config = plan.settings.config;
    const bool is_asked_for = config.get<std::string>(Key("CACHE_DIR")).empty()
                                  ? config.get<bool>(Key("ENABLE_WEIGHTLESS"))
                                  : config.get<ov::CacheMode>(Key("CACHE_MODE")) == ov::CacheMode::OPTIMIZE_SIZE;
    // NPUW stores the weights itself and passes none when it imports a part, so a part must hold its own.
    const bool is_wanted = is_asked_for && !keeps_weights && !config.get<bool>(Key("NPU_PART_OF_SPLIT_MODEL"));
    const FilteredConfig filtered = plan.settings.filtered();
    const bool is_possible = is_wanted && filtered.compiler_accepts(Key("ENABLE_WEIGHTLESS"));
    OriginalWeights weights = is_possible
                                  ? mark_original_weights(model, architecture_like(plan.target).most_elements_outside)
                                  : OriginalWeights();
    if (weights.empty()) {
        if (is_wanted) {
            config.log().notice(fmt::format(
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
                        "use ITERATIVE, or NPU_COMPILER_TYPE=PLUGIN.")
                .about(kMethod.option().key);
        }
    }
    return weights;
}

Artifact compile_weightless(const CompilerAdapter& compiler, CompileJob job, const ov::Model& model,
                            OptionTexts options) {
    if (const auto method = options.find("NPU_SEPARATE_WEIGHTS_VERSION");
        method != options.end() && method->second == "ONE_SHOT") {
        job.is_weightless = true;
        return compiler.compile(std::move(job));
    }
    // The iterative method gives one graph for each call. The first that reads no original weights is the main one.
    std::vector<Artifact> inits;
    while (inits.size() <= kMostInitGraphs) {
        options["WS_COMPILE_CALL_NUMBER"] = std::to_string(inits.size());
        job.flags = build_flags(model, options, compiler.version());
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

void record_weightless(const Artifact& compiled, const OriginalWeights& marked, const ov::Model& model,
                       Provenance& provenance) {
    WeightChecksums read;
    try {
        for (const Artifact& init : compiled.inits) {
            for (const std::uint64_t offset : original_offsets(init)) {
                read[offset] = checksum(marked.at(offset));
            }
        }
        provenance.weights_checksum = checksum_of_weights(read);
    } catch (const std::exception&) {  // The weights of an unreadable init graph count as kept, which only costs time.
    }
    provenance.identity.weights = record_weights(model, /*skipped=*/read);
}

}  // namespace opennpu
