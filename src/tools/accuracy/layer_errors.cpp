#include "tools/accuracy/layer_errors.hpp"

#include <fmt/core.h>

#include <openvino/op/util/multi_subgraph_base.hpp>

#include "openvino/model/constant_nodes.hpp"
#include "openvino/model/exact_cpu.hpp"
#include "openvino/model/kernel_call.hpp"
#include "openvino/model/listed_model.hpp"
#include "plain_model/difference.hpp"
#include "tools/accuracy/accuracy_meter.hpp"
#include "tools/accuracy/tensor_values.hpp"
#include "virtual_npu/engine/half_precision.hpp"
#include "virtual_npu/engine/single_steps.hpp"

namespace opennpu {
namespace {

/// So many values of each node, evenly spread. All values of all nodes would not fit in memory.
std::vector<double> some_of(const std::vector<double>& values) {
    constexpr std::size_t kMostValues = 16384;
    const std::size_t stride = (values.size() / kMostValues) | 1U;  // An odd stride meets every channel.
    std::vector<double> some;
    for (std::size_t index = 0; index < values.size(); index += stride) {
        some.push_back(values[index]);
    }
    return some;
}

/// The first result of one node, in the reference and in f16.
struct LayerTap {
    void see_reference(const ov::Tensor& tensor) {
        const std::vector<double> values = values_of(tensor);
        for (const double value : values) {
            // A mask's minimum is meant to saturate.
            const bool counts = value > kStandsForMinimum && std::isfinite(value);
            layer->largest = std::max(layer->largest.value_or(0), counts ? std::abs(value) : 0);
        }
        expected = some_of(values);
    }

    void see_rounded(const ov::Tensor& tensor) const {
        const std::vector<double> actual = some_of(values_of(tensor));
        const double error = actual.size() == expected.size() ? difference_of(actual, expected).relative : INFINITY;
        layer->error = std::max(layer->error.value_or(0), error);
    }

    LayerFigures* layer;
    std::vector<double> expected;
};

void tap(const ov::Output<ov::Node>& output, const TensorVisitor& visit) {
    const auto users = output.get_target_inputs();
    redirect(users, barrier_after(output, visit));
}

/// What the users of `output` read once the rounding has been added.
ov::Output<ov::Node> after_rounding(const ov::Output<ov::Node>& output) {
    for (const auto& user : output.get_target_inputs()) {
        if (ov::is_type<KernelCall>(user.get_node())) {
            return user.get_node()->output(0);
        }
    }
    return output;
}

void rename_with_bodies(ov::Node& node, const std::string& name) {
    node.set_friendly_name(name);
    for (const ov::Output<ov::Node>& output : node.outputs()) {
        output.get_tensor().set_names({});
    }
    if (const auto* outer = ov::as_type<ov::op::util::MultiSubGraphOp>(&node)) {
        std::size_t count = 0;
        for (const auto& body : outer->get_functions()) {
            for (const auto& inner : body->get_ordered_ops()) {
                rename_with_bodies(*inner, fmt::format("{}/{}", name, count++));
            }
        }
    }
}

}  // namespace

std::vector<LayerFigures> number_layers(ov::Model& model) {
    std::vector<LayerFigures> layers;
    for (const auto& node : model.get_ordered_ops()) {
        layers.push_back({node->get_friendly_name(), node->get_type_name()});
        rename_with_bodies(*node, numbered_name(layers.size() - 1));
    }
    return layers;
}

void measure_layers(const ov::Model& model, const std::vector<ov::TensorVector>& samples, const OptionTexts& options,
                    std::vector<LayerFigures>& layers) {
    const auto exact = model.clone();
    ov::NodeVector nodes(layers.size());
    for (const auto& node : exact->get_ordered_ops()) {
        nodes.at(place_in_name(node->get_friendly_name()).value()) = node;
    }
    const auto rounded = exact->clone();
    const ov::NodeVector unrounded_nodes = rounded->get_ordered_ops();
    ov::NodeVector listed_nodes;
    plain::Model listed = list_model(*rounded, listed_nodes);
    std::set<std::string> inside_steps;
    for (const plain::Node* node : engine::nodes_inside_steps(listed.ordered())) {
        inside_steps.insert(node->name);
    }
    engine::use_half_precision(listed, options);
    apply_edits(listed, *rounded);
    rounded->validate_nodes_and_infer_types();

    const NodeSet known = constant_nodes(*exact, /*with_shapes=*/true);
    std::deque<LayerTap> taps;
    for (const auto& node : unrounded_nodes) {
        const std::size_t place = place_in_name(node->get_friendly_name()).value();
        if (node->get_output_size() == 0 || node->output(0).get_target_inputs().empty() ||
            !has_word("f16 f32", node->get_output_element_type(0).get_type_name()) ||
            has_word("Parameter ReadValue", node->get_type_name()) || known.contains(nodes[place].get()) ||
            inside_steps.contains(node->get_friendly_name())) {
            continue;
        }
        LayerTap* const own = &taps.emplace_back(LayerTap{&layers[place]});
        tap(nodes[place]->output(0), [own](ov::Tensor& tensor) { own->see_reference(tensor); });
        tap(after_rounding(node->output(0)), [own](ov::Tensor& tensor) { own->see_rounded(tensor); });
    }

    Reference reference(*exact, /*tolerance=*/0);
    ov::Core core;
    ov::InferRequest request = core.compile_model(rounded, "CPU", exact_cpu_properties()).create_infer_request();
    for (const ov::TensorVector& sample : samples) {
        ov::TensorVector inputs = reference.set_inputs(sample);
        reference.infer();
        engine::Watch watch;
        engine::Watch* address = &watch;
        inputs.emplace_back(ov::element::u8, ov::Shape{sizeof(void*)}, static_cast<void*>(&address));
        infer_afresh(request, inputs);
    }
}

}  // namespace opennpu
