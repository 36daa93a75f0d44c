#include "tools/accuracy/reference.hpp"

#include <fmt/core.h>

#include <cmath>
#include <openvino/op/util/multi_subgraph_base.hpp>
#include <openvino/op/util/topk_base.hpp>

#include "base/error.hpp"
#include "openvino/model/constant_nodes.hpp"
#include "openvino/model/exact_cpu.hpp"
#include "openvino/model/kernel_call.hpp"
#include "tools/accuracy/tensor_values.hpp"

namespace opennpu {
namespace {

ov::Tensor fitted_input(const ov::Output<const ov::Node>& port, std::size_t index, const ov::Tensor& given) {
    if (!port.get_partial_shape().compatible(given.get_shape())) {
        throw Error("The reference does not take the blob's inputs.",
                    fmt::format("input {} is {} in the blob, and {} in the reference.", index,
                                given.get_shape().to_string(), port.get_partial_shape().to_string()),
                    "give the reference the blob's shapes with --shape, and its layouts.");
    }
    // The types differ if the blob was compiled with -ip.
    const bool has_same_type = port.get_element_type() == given.get_element_type();
    return has_same_type ? given : tensor_of(port.get_element_type(), given.get_shape(), values_of(given));
}

std::vector<bool> outputs_with_indices(const ov::Model& model) {
    NodeSet following;
    for (const auto& node : model.get_ordered_ops()) {
        for (const auto& input : node->input_values()) {
            const bool is_indices = ov::is_type<ov::op::util::TopKBase>(input.get_node()) && input.get_index() == 1;
            if (input.get_element_type().is_integral() && (is_indices || following.contains(input.get_node()))) {
                following.insert(node.get());
            }
        }
    }
    std::vector<bool> indices;
    for (const auto& result : model.get_results()) {
        indices.push_back(following.contains(result.get()));
    }
    return indices;
}

void put_barrier_after(const ov::Output<ov::Node>& output, const TensorVisitor& visitor) {
    const ov::element::Type type = output.get_element_type();
    const auto users = output.get_target_inputs();
    // The CPU plugin cannot pass packed types or strings to an operation that it does not know.
    if (!users.empty() && (type.is_real() ? type.bitwidth() >= 16 : type.is_integral() && type.bitwidth() >= 8)) {
        redirect(users, barrier_after(output, visitor));
    }
}

void keep_bits_of_half(ov::Tensor& tensor) {
    if (tensor.get_element_type() != ov::element::f32) {
        return;
    }
    for (float& value : std::span(tensor.data<float>(), tensor.get_size())) {
        const double split = double{value} * (0x1p42 + 1);  // Veltkamp's splitting: 53 bits less 42 leave 11.
        value = std::abs(value) <= kLargestHalf ? static_cast<float>(split - (split - value)) : value;
    }
}

}  // namespace

Error another_model() {
    return Error("The reference is another model.", "its inputs or outputs differ in number.",
                 "name the model that the blob was compiled from.");
}

Reference::Reference(const ov::Model& model, double tolerance) : holds_indices_(outputs_with_indices(model)) {
    const auto isolated = model.clone();
    isolate_operations(*isolated, tolerance);
    request_ = core_.compile_model(isolated, "CPU", exact_cpu_properties()).create_infer_request();
    inputs_ = request_.get_compiled_model().inputs();
}

ov::TensorVector Reference::set_inputs(ov::TensorVector inputs) {
    if (inputs.size() != inputs_.size()) {
        throw another_model();
    }
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        inputs[index] = fitted_input(inputs_[index], index, inputs[index]);
        request_.set_input_tensor(index, inputs[index]);
    }
    untried_.clear();
    for (const auto& choice : choices_) {
        untried_.emplace_back(choice, 0);
    }
    return inputs;
}

void Reference::isolate_operations(ov::Model& model, double tolerance) {
    // Nodes that depend only on constants, or on fixed shapes, need no barrier: OpenVINO folds them one by one.
    const NodeSet folded = constant_nodes(model, /*with_shapes=*/!model.is_dynamic());
    const NodeSet shapes = constant_nodes(model, /*with_shapes=*/true);
    const TensorVisitor coarsen = [is_coarse = is_coarse_](ov::Tensor& values) {
        if (*is_coarse) {
            keep_bits_of_half(values);
        }
    };
    for (const auto& node : model.get_ordered_ops()) {
        if (folded.contains(node.get()) || ov::is_type<ov::op::v0::Parameter>(node)) {
            continue;
        }
        if (const auto outer = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(node)) {
            for (const auto& body : outer->get_functions()) {
                isolate_operations(*body, tolerance);
            }
        }
        const bool is_of_shapes = shapes.contains(node.get());
        for (const auto& output : node->outputs()) {
            if (output.get_element_type().is_real() || !is_of_shapes) {
                put_barrier_after(output, is_of_shapes ? TensorVisitor() : coarsen);
            }
        }
        if (auto choice = is_of_shapes ? nullptr : vary_choice(node, tolerance)) {
            choices_.push_front(std::move(choice));
        }
    }
}

ov::TensorVector Reference::infer() {
    request_.reset_state();
    request_.infer();
    ov::TensorVector outputs;
    for (std::size_t index = 0; index < holds_indices_.size(); ++index) {
        outputs.push_back(request_.get_output_tensor(index));
    }
    return outputs;
}

ov::TensorVector Reference::infer_coarsely() {
    *is_coarse_ = true;
    ov::TensorVector outputs = infer();
    *is_coarse_ = false;
    return outputs;
}

std::optional<ov::TensorVector> Reference::infer_with_other_ties() {
    while (!untried_.empty()) {
        const auto [choice, step] = untried_.front();
        untried_.pop_front();
        choice->step = step;
        ov::TensorVector outputs = infer();
        choice->step.reset();
        if (std::exchange(choice->has_found_tie, false)) {
            if (step >= 0) {
                untried_.emplace_back(choice, step + 1);
            }
            if (step <= 0) {
                untried_.emplace_back(choice, step - 1);
            }
            return outputs;
        }
    }
    return std::nullopt;
}

}  // namespace opennpu
