#include "plugin/compile/compile.hpp"

#include <fmt/format.h>

#include "compat/limits/format_limits.hpp"
#include "formats/payload.hpp"
#include "openvino/model/addressed_model.hpp"
#include "openvino/model/ports.hpp"
#include "openvino/model/serialized_model.hpp"
#include "os/page_buffer.hpp"
#include "plugin/batching/batching.hpp"
#include "plugin/cache/cached_source.hpp"
#include "plugin/compile/build_flags.hpp"
#include "plugin/compile/compile_plan.hpp"
#include "plugin/compile/state_initializers.hpp"
#include "plugin/compile/weightless.hpp"
#include "plugin/import_export/export.hpp"
#include "plugin/import_export/given_weights.hpp"
#include "plugin/properties/option_table.hpp"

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

/// A raw blob cannot record that the plugin runs its batch, so for one, AUTO leaves the batch to the compiler.
ov::intel_npu::BatchMode batch_mode_of(const Config& config) {
    using ov::intel_npu::BatchMode;
    const auto mode = config.get<BatchMode>(Key("NPU_BATCH_MODE"));
    return mode == BatchMode::AUTO && config.get<bool>(Key("NPU_EXPORT_RAW_BLOB")) ? BatchMode::COMPILER : mode;
}

/// Serializes a model that has been through `adapt_model`. `by_address` comes from `choose_serializer`.
CompileJob job_for(const CompilePlan& plan, const std::shared_ptr<ov::Model>& adapted, bool by_address,
                   std::string flags) {
    const Config& config = plan.settings.config;
    config.log().info(fmt::format("the {} compiler gets: {}", plan.compiler.type_name(), flags));
    CompileJob job{.model = (by_address ? serialize_addresses : serialize_model)(adapted, plan.compiler.version()),
                   .flags = std::move(flags),
                   .context = plan.targets_device ? plan.settings.backend->context() : nullptr,
                   .bypass_driver_cache = config.get<bool>(Key("NPU_BYPASS_UMD_CACHING")) ||
                                          !config.get<std::string>(Key("CACHE_DIR")).empty(),
                   .profile = config.get<bool>(Key("PERF_COUNT")),
                   .secure = is_secret(config),
                   .timeout = config.get<std::uint32_t>(Key("OPENNPU_COMPILE_TIMEOUT"))};
    if (by_address && !plan.compiler.is_in_plugin() && !job.bypass_driver_cache) {
        job.cache_key = key_without_addresses(job.model.bytes, *adapted);
    }
    return job;
}

}  // namespace

ModelParcel compile(const std::shared_ptr<const ov::Model>& model, const Settings& settings, bool keeps_weights) {
    const CompilePlan plan(settings);
    const Version version = plan.compiler.version();
    const Log log = settings.config.log();
    if (log.shows_debug()) {
        log.debug(fmt::format("compile: {} for platform {}, by the {} compiler {}, with the options [{}]",
                              quote(model->get_friendly_name()), plan.target, plan.compiler.type_name(),
                              version.short_text(), settings.config.text()));
    }
    Provenance provenance{.compiler_type = std::string(plan.compiler.type_name()),
                          .identity = identify(*model, settings.config)};
    const SplitBatch split = split_batch(*model, batch_mode_of(settings.config), log);
    // Intel's compiler can find bounds for some outputs, as can any compiler that first makes the inputs static. For
    // those, only the inputs must be bounded.
    require_npu_inputs(*split.model);
    if (!plan.compiler.is_isolated() && !settings.config.get<bool>(Key("NPU_DYNAMIC_SHAPE_TO_STATIC"))) {
        require_bounded_outputs(*split.model);
    }
    provenance.long_state_names = prepare_states(*split.model);
    adapt_model(*split.model, version);
    OptionTexts options = plan.compile_options(split.batch != 0);
    const OriginalWeights weights = prepare_weightless(plan, keeps_weights, *split.model, options);
    const bool by_address = plan.choose_serializer(*split.model, options);
    Metadata metadata{.batch = split.batch,
                      .input_layouts = layouts_of(model->get_parameters()),
                      .output_layouts = layouts_of(model->get_results()),
                      .compiler = version};
    provenance.model = {model->get_friendly_name(), options, describe_ports(model->inputs()),
                        describe_ports(model->outputs())};
    require_recordable(metadata, provenance, split.model->get_variables().size());
    CompileJob job = job_for(plan, split.model, by_address, build_flags(*split.model, options, version));
    Artifact artifact = weights.empty() ? plan.compiler.compile(std::move(job))
                                        : compile_weightless(plan.compiler, std::move(job), *split.model, options);
    if (artifact.descriptor.empty()) {
        artifact.descriptor = descriptor_of_payload(Source(artifact.binary().bytes));
    }
    if (!artifact.inits.empty()) {
        record_weightless(artifact, weights, *model, provenance);
    } else if (!weights.empty()) {
        log.notice("this blob is not weightless, since the compiler has left every weight in it.");
    }
    for (const Artifact& init : artifact.inits) {
        metadata.init_sizes.push_back(round_up(init.binary().bytes.size(), kPageSize));
    }
    const auto inits = artifact.graph && !artifact.inits.empty()
                           ? std::make_shared<InitGraphs>(artifact, GivenWeights::in_model(split.model).find)
                           : nullptr;
    log.debug("compile: done. The payload needs " + artifact.descriptor);
    return {.settings = plan.resolved_settings(),
            .artifact = std::move(artifact),
            .ports = model,
            .metadata = std::move(metadata),
            .provenance = std::move(provenance),
            .compiler = &plan.compiler,
            .inits = inits};
}

std::vector<std::string> supported_operations(const ov::Model& model, const Settings& settings) {
    const CompilePlan plan(settings);
    // The compiler answers "<name><name>". Names may repeat or hold brackets, so each operation is named by its index.
    const auto copy = model.clone();
    const auto originals = model.get_ordered_ops();
    const auto copies = copy->get_ordered_ops();
    for (std::size_t index = 0; index < copies.size(); ++index) {
        copies[index]->set_friendly_name(std::to_string(index));
    }
    adapt_model(*copy, plan.compiler.version());
    OptionTexts options = plan.query_options();
    const bool by_address = plan.choose_serializer(*copy, options);
    const std::string layers =
        plan.compiler.supported_layers(job_for(plan, copy, by_address, config_flags(options, plan.compiler.version())));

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
