#include "family/plugin/compile.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "family/compiler/batching.hpp"
#include "family/compiler/build_flags.hpp"
#include "family/config/option_table.hpp"
#include "family/model/ports.hpp"
#include "family/model/serialized_model.hpp"
#include "family/plugin/compile_plan.hpp"
#include "family/plugin/export.hpp"

namespace opennpu {
namespace {

template <class Nodes>
std::vector<std::string> layouts_of(const Nodes& nodes) {
    std::vector<std::string> layouts;
    layouts.reserve(nodes.size());
    for (const auto& node : nodes) {
        layouts.push_back(node->get_layout().to_string());
    }
    return layouts;
}

CompileJob job_for(const CompilePlan& plan, const std::shared_ptr<ov::Model>& adapted, std::string flags) {
    const Config& config = plan.settings.config;
    const ov::EncryptionCallbacks* encryption = encryption_of(config);
    plan.settings.config.log().info(fmt::format("the {} compiler gets: {}", plan.compiler.type_name(), flags));
    return {.model = serialize_model(adapted, plan.compiler.version()),
            .flags = std::move(flags),
            .context = plan.targets_device ? plan.settings.backend->context() : nullptr,
            .bypass_driver_cache =
                config.get<bool>(Key("NPU_BYPASS_UMD_CACHING")) || !config.get<std::string>(Key("CACHE_DIR")).empty(),
            .profile = config.get<bool>(Key("PERF_COUNT")),
            .secure = encryption != nullptr && encryption->encrypt};
}

}  // namespace

ModelParcel compile(const std::shared_ptr<const ov::Model>& model, const Settings& settings) {
    const CompilePlan plan(settings);
    const Version version = plan.compiler.version();
    if (plan.asks_for_weightless()) {
        settings.config.log().notice("OpenNPU writes no weightless blobs, so this one will hold its weights.");
    }
    const SplitBatch split = split_batch(*model, settings.config.get<ov::intel_npu::BatchMode>(Key("NPU_BATCH_MODE")));
    require_npu_ports(*split.model);
    adapt_model(*split.model, version);
    OptionTexts options = plan.compile_options(split.batch != 0);
    Artifact artifact = plan.compiler.compile(job_for(plan, split.model, build_flags(*split.model, options, version)));
    return {.settings = plan.resolved_settings(),
            .artifact = std::move(artifact),
            .ports = model,
            .metadata = {.batch = split.batch,
                         .input_layouts = layouts_of(model->get_parameters()),
                         .output_layouts = layouts_of(model->get_results()),
                         .compiler = version},
            .provenance = {.compiler_type = std::string(plan.compiler.type_name()),
                           .model = {model->get_friendly_name(), std::move(options), describe_ports(model->inputs()),
                                     describe_ports(model->outputs())}},
            .compiler = &plan.compiler};
}

std::vector<std::string> supported_operations(const ov::Model& model, const Settings& settings) {
    const CompilePlan plan(settings);
    // Operations go by number for this question, since names may repeat and may hold the answer's own brackets.
    const auto copy = model.clone();
    const auto originals = model.get_ordered_ops();
    const auto copies = copy->get_ordered_ops();
    for (std::size_t index = 0; index < copies.size(); ++index) {
        copies[index]->set_friendly_name(std::to_string(index));
    }
    adapt_model(*copy, plan.compiler.version());
    const std::string layers = plan.compiler.supported_layers(
        job_for(plan, copy, config_flags(plan.query_options(), plan.compiler.version())));

    std::vector<std::string> names;
    for (const std::string_view piece : split(layers, '<')) {
        const auto index = parse_integer<std::size_t>(piece.substr(0, piece.find('>')));
        if (index && *index < originals.size()) {
            names.push_back(originals[*index]->get_friendly_name());
        }
    }
    return names;
}

}  // namespace opennpu
