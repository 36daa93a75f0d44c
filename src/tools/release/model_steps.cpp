#include "tools/release/model_steps.hpp"

#include <fmt/core.h>

#include "formats/shape_texts.hpp"
#include "openvino/model/ports.hpp"
#include "tools/accuracy/accuracy_meter.hpp"
#include "tools/blobs/blob_file.hpp"
#include "tools/models/compile_run.hpp"
#include "tools/models/contract_edits.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/models/layer_view.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/user_files/samples.hpp"

namespace opennpu::cli {
namespace {

/// Returns the result of `step`, and gives any error of it the line of `key`.
template <class Step>
auto blaming(const ManifestModel& model, const std::string& key, Step step) {
    try {
        return step();
    } catch (const std::exception& error) {
        throw model.mistake_in(key, Error::from_exception(error));
    }
}

/// The user's model in a shape of the bundle, before any conversion or repair.
std::shared_ptr<ov::Model> in_shape(const ManifestModel& model, const std::string& shapes, const EditFlags& edits) {
    auto edited = read_edited_model(model.flags.model, shapes, edits).model;
    if (shapes.empty()) {
        set_model_batch(*edited, 1);
    }
    return edited;
}

/// The keys of the manifest take effect together. So to find the one to blame, the model is read again with one more of
/// them each time.
std::shared_ptr<const ov::Model> read_or_blame(const ManifestModel& model, const std::string& shapes) {
    const std::filesystem::path& file = model.flags.model;
    const EditFlags& edits = model.flags.edits;
    try {
        return in_shape(model, shapes, edits);
    } catch (const std::exception& error) {
        const Error cause = Error::from_exception(error);
        const auto fails_alike = [&](const std::string& some_shapes, const EditFlags& some_edits) {
            try {
                read_edited_model(file, some_shapes, some_edits);
                return false;
            } catch (const std::exception& other) {
                return Error::from_exception(other).summary() == cause.summary();
            }
        };
        const std::array<std::tuple<const char*, std::string, EditFlags>, 5> steps{
            {{"file", "", {}},
             {"cut", "", {.cuts = edits.cuts}},
             {"end_at", "", {.cuts = edits.cuts, .ends = edits.ends}},
             {"freeze", "", {edits.frozen, edits.cuts, edits.ends}},
             {"shapes", shapes, {edits.frozen, edits.cuts, edits.ends}}}};
        for (const auto& [key, some_shapes, some_edits] : steps) {
            if (model.lines.contains(key) && fails_alike(some_shapes, some_edits)) {
                throw model.mistake_in(key, cause);
            }
        }
        throw model.mistake_in("scale_activations", cause);
    }
}

void require_bounded_inputs(const ManifestModel& model, const ov::Model& edited) {
    // A split may keep such an input on the CPU.
    const bool may_split = model.flags.split || ConfigFile{model.config}.find("OPENNPU_SPLIT") != nullptr;
    if (const auto input = find_unbounded_input(edited); input && !may_split) {
        throw model.mistake_in("shapes",
                               Error(fmt::format("the input {} has the shape {}, and an NPU needs fixed sizes.",
                                                 quote(input->label()), input->shape_text()),
                                     {}, R"(give them like shapes = ["[1,128]"] or ["a[1,3],b[1,8]"].)"));
    }
}

/// The first of the shapes that takes the sample.
std::size_t shape_of_sample(const std::filesystem::path& sample, const PictureFlags& pictures,
                            const std::vector<std::shared_ptr<const ov::Model>>& shapes) {
    for (std::size_t shape = 0;; ++shape) {
        try {
            read_sample(sample, shapes[shape]->inputs(), pictures);
            return shape;
        } catch (const Error& error) {
            if (shape + 1 == shapes.size()) {
                throw shapes.size() == 1 ? error : error.behind("A sample fits none of the shapes.");
            }
        }
    }
}

ConfigFile config_for(const ManifestModel& model, const std::string& platform) {
    return ConfigFile{model.config}.with(model.properties_of(platform));
}

}  // namespace

std::string openvino_build() { return ov::get_openvino_version().buildNumber; }

SamplesByShape examine_model(const ManifestModel& model) {
    std::vector<std::shared_ptr<const ov::Model>> shapes;
    std::set<std::string> texts;
    for (const std::string& given : shapes_of(model.flags)) {
        const auto edited = read_or_blame(model, given);
        if (!texts.insert(shapes_text(describe_ports(edited->inputs()))).second) {
            throw model.mistake_in("shapes", Error(fmt::format("the shape {} is given twice.", quote(given)), {},
                                                   "leave one of them out."));
        }
        require_bounded_inputs(model, *edited);
        for (const MetricLimit& limit : model.limits) {
            blaming(model, "metrics." + limit.output, [&] { require_measurable(edited->outputs(), {limit}); });
        }
        shapes.push_back(edited);
    }
    SamplesByShape samples(shapes.size());
    ExpectedResults expected(model.expected);
    for (const std::filesystem::path& sample : model.samples) {
        const std::size_t shape =
            blaming(model, "samples", [&] { return shape_of_sample(sample, model.pictures, shapes); });
        samples[shape].push_back(sample);
        if (!model.expected.empty()) {
            blaming(model, "expect", [&] { expected.read(sample, shapes[shape]->outputs()); });
        }
    }
    return samples;
}

void examine_properties(const ManifestModel& model, const std::string& profile) {
    for (const std::string& platform : model.flags.platforms) {
        const auto refusal_with = [&](const ConfigFile& config) -> std::optional<Error> {
            try {
                OfflineCompiler(profile, platform, config)
                    .compile(trivial_model(), "NPU", {{"ENABLE_WEIGHTLESS", false}});
                return std::nullopt;
            } catch (const Error& error) {
                return error;
            }
        };
        const ConfigFile config = config_for(model, platform);
        if (!model.lines.contains("config") && config.entries.size() == 1) {
            continue;
        }
        // A compiler that refuses the platform itself is a result of the release, and no mistake in the manifest.
        if (const auto refusal = refusal_with(config); refusal && !refusal_with({})) {
            // A refusal that is about one property has been given the line of that already.
            const bool has_line = refusal->summary() == config.refusal_at(1, {}, {}).summary();
            throw has_line ? *refusal
                           : model.mistake_in(model.lines.contains("config") ? "config" : "platforms", *refusal);
        }
    }
}

std::filesystem::path compile_bundle(const ManifestModel& model, std::vector<CompileTarget>& targets,
                                     OutputFiles& files, const CompileHooks& hooks) {
    return compile_targets(model.flags, {model.config}, targets, files, hooks);
}

std::vector<OutputAccuracy> run_samples(const ManifestModel& model, const ShapeRun& run) {
    ov::Core core = make_core(PluginChoice::OpenNpu, run.profile);
    BlobFile file(run.bundle);
    // The bundle records only the properties that all members share, and the portable model needs this platform's too.
    ov::AnyMap properties = ConfigFile().with(model.properties_of(run.platform)).properties();
    properties["OPENNPU_SHAPE"] = run.shape_text;
    ov::CompiledModel compiled = core.import_model(file.stream_at_blob(), "NPU", properties);
    ov::InferRequest request = compiled.create_infer_request();
    if (run.samples.empty()) {
        infer_afresh(request, with_seeded_inputs({}, compiled.inputs(), /*seed=*/0));
        return {};
    }
    // The reference is the user's own model, and never scaled, so that a mistake of a repair or of the scaling shows.
    EditFlags unscaled = model.flags.edits;
    unscaled.scale = 0;
    const auto reference =
        model.expected.empty() ? in_shape(model, shapes_of(model.flags)[run.shape], unscaled) : nullptr;
    AccuracyMeter meter(compiled.outputs(), model.limits, {model.expected, reference, Tolerance::on(run.profile)});
    for (const std::filesystem::path& sample : run.samples) {
        const ov::TensorVector inputs = read_sample(sample, compiled.inputs(), model.pictures);
        meter.measure(sample, inputs, infer_afresh(request, inputs));
    }
    return meter.results();
}

LayerView view_layers_of(const ManifestModel& model, std::size_t shape,
                         const std::vector<std::filesystem::path>& samples, const std::string& platform) {
    const auto edited = in_shape(model, shapes_of(model.flags)[shape], model.flags.edits);
    const PortList inputs = std::as_const(*edited).inputs();
    std::vector<ov::TensorVector> some = samples_for_layers(samples, inputs, model.pictures);
    if (some.empty()) {
        some.push_back(with_seeded_inputs({}, inputs, /*seed=*/0));
    }
    const ConfigFile config = config_for(model, platform);
    return view_layers(*edited, some, model.flags.split ? config.with({{"OPENNPU_SPLIT", "YES"}}) : config, platform);
}

}  // namespace opennpu::cli
