// `run`: compiles a model or imports a blob, infers once or on each sample, and measures the accuracy on request.
#include <fmt/core.h>

#include "base/text.hpp"
#include "openvino/model/ports.hpp"
#include "tools/accuracy/accuracy_meter.hpp"
#include "tools/blobs/blob_file.hpp"
#include "tools/models/contract_edits.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/models/layer_view.hpp"
#include "tools/models/reports.hpp"
#include "tools/models/run_setup.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/config_file.hpp"
#include "tools/user_files/input_files.hpp"
#include "tools/user_files/samples.hpp"
#include "tools/user_files/saved_outputs.hpp"

namespace opennpu::cli {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Returns the profile to run on, which is empty for real hardware.
std::string choose_machine(const RunFlags& flags, const ConfigFile& config, const std::optional<BlobFacts>& blob) {
    if (flags.profile) {
        return *flags.profile;
    }
    const ConfigFile::Entry* configured = config.find("OPENNPU_VIRTUAL");
    return configured != nullptr ? configured->value : default_machine(blob);
}

/// Reads a model, and fixes its shapes from --shape or else from the input files.
std::shared_ptr<ov::Model> prepare_model(const std::filesystem::path& file, const RunFlags& flags) {
    auto model = read_edited_model(file, flags.shapes, flags.edits).model;
    std::map<std::size_t, ov::PartialShape> from_files;
    for (const auto& [index, tensor] :
         read_inputs(flags.inputs, std::as_const(*model).inputs(), flags.pictures).tensors) {
        if (flags.shapes.empty() && model->input(index).get_partial_shape().is_dynamic()) {
            from_files[index] = tensor.get_shape();
        }
    }
    model->reshape(from_files);
    return model;
}

ov::TensorVector make_inputs(const RunFlags& flags, const PortList& ports) {
    const GivenInputs given = read_inputs(flags.inputs, ports, flags.pictures);
    std::ranges::for_each(given.notes, print_note);
    return flags.samples.empty() ? with_seeded_inputs(given, ports, flags.seed)
                                 : read_sample(flags.inputs.at(0), ports, flags.pictures);
}

ReportedTensor reported(const ov::Output<const ov::Node>& port, const ov::Tensor& tensor) {
    return {describe_port(port).label(), tensor.get_element_type().get_type_name(), tensor.get_shape()};
}

/// Returns the files that --save will write. Throws `Error` if one of them is a file that this run reads.
std::vector<std::filesystem::path> files_to_save(const RunFlags& flags, const ConfigFile& config,
                                                 const std::string& profile, const PortList& outputs) {
    if (flags.save_folder.empty()) {
        return {};
    }
    std::vector<std::string> names;
    for (const auto& port : outputs) {
        names.push_back(describe_port(port).label());
    }
    std::vector<std::filesystem::path> models{flags.file, flags.reference, flags.weights};
    if (const ConfigFile::Entry* weights = config.find("WEIGHTS_PATH")) {
        models.emplace_back(weights->value);
    }
    std::vector<std::filesystem::path> others{flags.config, profile, profile.substr(0, profile.find('+'))};
    for (const std::string& item : flags.inputs) {
        others.push_back(file_of_input(item));
    }
    std::ranges::copy(files_of_edits(flags.edits), std::back_inserter(others));
    auto files = files_for_outputs(flags.save_folder, names);
    require_no_input(files, models, others);
    return files;
}

Tolerance tolerance_for(const RunFlags& flags, const std::string& profile) {
    return flags.tolerance >= 0 ? Tolerance{flags.tolerance, flags.tolerance} : Tolerance::on(profile);
}

ov::CompiledModel load(ov::Core& core, const RunFlags& flags, const std::shared_ptr<ov::Model>& model,
                       const ConfigFile& config, const std::optional<BlobFacts>& blob) {
    ov::AnyMap properties = config.properties();
    properties.erase("OPENNPU_VIRTUAL");
    if (!flags.weights.empty()) {
        properties["WEIGHTS_PATH"] = flags.weights.string();
    }
    if (flags.split) {
        properties["OPENNPU_SPLIT"] = true;
    }
    if (blob && blob->has_several_shapes && !flags.shapes.empty()) {
        properties["OPENNPU_SHAPE"] = flags.shapes;
    }
    if (blob && blob->is_raw) {
        properties["NPU_IMPORT_RAW_BLOB"] = true;
    }
    const auto progress = show_progress(model ? "compiling" : "importing");
    try {
        if (model) {
            return core.compile_model(model, "NPU", properties);
        }
        BlobFile file(flags.file);
        return core.import_model(file.stream_at_blob(), "NPU", properties);
    } catch (const std::exception& error) {
        throw config.locate(error);
    }
}

/// The reference is never scaled, so that a comparison also shows a mistake of the scaling.
std::shared_ptr<ov::Model> reference_model(RunFlags flags, const std::shared_ptr<ov::Model>& model) {
    if (flags.reference.empty() && flags.edits.scale == 0) {
        return model;
    }
    flags.edits.scale = 0;
    return prepare_model(flags.reference.empty() ? flags.file : flags.reference, flags);
}

/// The first sample has been run already.
void measure_other_samples(AccuracyMeter& meter, const std::vector<std::filesystem::path>& samples,
                           const RunFlags& flags, ov::InferRequest& request) {
    const auto progress = show_progress("running the samples");
    for (std::size_t index = 1; index < samples.size(); ++index) {
        const auto inputs = read_sample(samples[index], request.get_compiled_model().inputs(), flags.pictures);
        meter.measure(samples[index], inputs, infer_afresh(request, inputs));
    }
}

ExitStatus run_with(const RunFlags& flags, const std::vector<std::filesystem::path>& samples) {
    const ConfigFile config = ConfigFile::read(flags.config);
    RunReport report;
    std::ranges::transform(flags.metrics, std::back_inserter(report.limits), MetricLimit::parse);
    const auto blob = blob_in(flags, config.find("WEIGHTS_PATH") != nullptr);
    const auto model = blob ? nullptr : prepare_model(flags.file, flags);
    const std::string profile = choose_machine(flags, config, blob);
    ov::Core core = make_core(flags.plugin, profile);

    const auto load_start = Clock::now();
    ov::CompiledModel compiled = load(core, flags, model, config, blob);
    report.load_ms = milliseconds_since(load_start);
    report.is_imported = blob.has_value();
    report.is_virtual = !profile.empty();
    report.cures = report_of(compiled);
    report.requirements = requirements_of(compiled);
    if (blob && blob->is_bundle) {
        report.bundle_member = compiled.get_property("OPENNPU_BUNDLE_MEMBER").as<std::string>();
    }

    report.saved_files = files_to_save(flags, config, profile, compiled.outputs());
    const std::vector<ov::Tensor> inputs = make_inputs(flags, compiled.inputs());
    const auto inference_start = Clock::now();
    ov::InferRequest request = compiled.create_infer_request();
    const ov::TensorVector outputs = infer_afresh(request, inputs);
    report.inference_ms = milliseconds_since(inference_start);
    report.device = core.get_property("NPU", ov::device::full_name);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        report.inputs.push_back(reported(compiled.input(index), inputs[index]));
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        report.outputs.push_back(reported(compiled.output(index), outputs[index]));
    }
    save_outputs(report.saved_files, outputs);
    if (!samples.empty() || !report.limits.empty()) {
        AccuracyMeter meter(compiled.outputs(), report.limits,
                            {flags.expected, flags.expected.empty() ? reference_model(flags, model) : nullptr,
                             tolerance_for(flags, profile)});
        meter.measure(samples.empty() ? "the input" : samples[0], inputs, outputs);
        measure_other_samples(meter, samples, flags, request);
        report.accuracy = meter.results();
    } else if (flags.compare || !flags.reference.empty()) {
        const Tolerance tolerance = tolerance_for(flags, profile);
        Reference reference(*reference_model(flags, model), tolerance.usual);
        report.comparisons =
            compare_with_reference(reference, inputs, outputs, tolerance, std::vector(outputs.size(), true));
    }
    if (flags.per_layer) {
        const auto progress = show_progress("measuring the layers");
        const auto some =
            samples.empty() ? std::vector(1, inputs) : samples_for_layers(samples, compiled.inputs(), flags.pictures);
        report.layers = view_layers(*(model ? model : prepare_model(flags.reference, flags)), some,
                                    flags.split ? config.with({{"OPENNPU_SPLIT", "YES"}}) : config,
                                    core.get_property("NPU", ov::device::architecture));
    }
    return report.print(flags);
}

}  // namespace

ExitStatus run(const RunFlags& flags) {
    if (flags.samples.empty()) {
        return run_with(flags, {});
    }
    const std::vector<std::filesystem::path> samples = samples_in(flags.samples);
    for (const std::filesystem::path& sample :
         flags.expected.empty() ? std::vector<std::filesystem::path>() : samples) {
        expected_file_of(sample, flags.expected);  // A missing one is refused before the compile.
    }
    // The first sample is the input of the inference that is reported, and fixes the shapes that are left open.
    RunFlags with_first = flags;
    with_first.inputs = {samples[0].string()};
    return run_with(with_first, samples);
}

}  // namespace opennpu::cli
