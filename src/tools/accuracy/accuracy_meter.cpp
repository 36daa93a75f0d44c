#include "tools/accuracy/accuracy_meter.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "openvino/model/ports.hpp"
#include "tools/models/model_editing.hpp"

namespace opennpu {

void require_measurable(const PortList& outputs, const std::vector<MetricLimit>& limits) {
    const PortFinder finder(outputs);
    for (const MetricLimit& limit : limits) {
        for (std::size_t index = 0; index < outputs.size(); ++index) {
            const ov::PartialShape& shape = outputs[index].get_partial_shape();
            const bool has_one_score = outputs[index].get_element_type().is_real() && shape.is_static() &&
                                       scores_in_a_row(shape.to_shape()) == 1;
            const bool is_meant = limit.output.empty() || finder.index_of(limit.output) == index;
            if (is_meant && has_one_score && std::string_view(limit.kind->name) == "top1") {
                throw Error(fmt::format("top1 was refused for the output {}.", quote(finder.label(index))),
                            "it has a single score, which is always the top one.", "use max_diff.");
            }
        }
    }
}

ov::TensorVector infer_afresh(ov::InferRequest& request, const ov::TensorVector& inputs) {
    request.reset_state();
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        request.set_input_tensor(index, inputs[index]);
    }
    request.infer();
    ov::TensorVector outputs(request.get_compiled_model().outputs().size());
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        outputs[index] = request.get_output_tensor(index);
    }
    return outputs;
}

AccuracyMeter::AccuracyMeter(PortList outputs, const std::vector<MetricLimit>& limits, const Expectation& expectation)
    : ports_(std::move(outputs)), tolerance_(expectation.tolerance), expected_(expectation.folder) {
    require_measurable(ports_, limits);
    const PortFinder finder(ports_);
    for (const Port& port : describe_ports(ports_)) {
        std::vector<std::string> names = port.tensor_names;
        for (const std::string& name : {port.name, port.node_name}) {
            if (finder.find(name) == results_.size() && std::ranges::count(names, name) == 0) {
                names.push_back(name);
            }
        }
        const auto is_meant = [&](const MetricLimit& limit) {
            return limit.output.empty() || std::ranges::count(names, limit.output) != 0;
        };
        needs_difference_.push_back(std::ranges::none_of(limits, is_meant) ||
                                    std::ranges::any_of(limits, [&](const MetricLimit& limit) {
                                        return is_meant(limit) && std::string_view(limit.kind->name) == "difference";
                                    }));
        results_.emplace_back(names.empty() ? std::vector(1, port.label()) : names);
    }
    if (expectation.folder.empty()) {
        reference_.emplace(*expectation.model, tolerance_.usual);
    }
}

void AccuracyMeter::measure(const std::filesystem::path& sample, const ov::TensorVector& inputs,
                            const ov::TensorVector& outputs) {
    const std::string name = sample.filename().string();
    if (reference_) {
        const std::vector<Comparison> comparisons =
            compare_with_reference(*reference_, inputs, outputs, tolerance_, needs_difference_);
        for (std::size_t index = 0; index < comparisons.size(); ++index) {
            results_[index].add(name, comparisons[index]);
        }
        return;
    }
    for (const auto& [index, expected] : expected_.read(sample, ports_)) {
        results_[index].add(name, compare_with_given(outputs[index], expected, tolerance_.usual));
    }
}

}  // namespace opennpu
