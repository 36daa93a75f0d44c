#include "compiler/batching.hpp"

#include <fmt/format.h>

#include <openvino/core/attribute_visitor.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/util/multi_subgraph_base.hpp>
#include <openvino/op/util/shape_of_base.hpp>
#include <unordered_set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "blob/metadata.hpp"
#include "model/ports.hpp"

namespace opennpu {
namespace {

using ov::intel_npu::BatchMode;

/// The first dimension of the first input whose layout calls that the batch.
std::optional<ov::Dimension> declared_batch(const ov::Model& model) {
    for (const auto& parameter : model.get_parameters()) {
        const ov::Layout layout = parameter->get_layout();
        const ov::PartialShape& shape = parameter->get_partial_shape();
        if (ov::layout::has_batch(layout) && ov::layout::batch_idx(layout) == 0 && shape.rank().is_static() &&
            shape.size() > 0) {
            return shape[0];
        }
    }
    return std::nullopt;
}

void require_batch_in_front(const ov::Model& model, const ov::Dimension& batch) {
    if (!model.get_variables().empty() || batch.get_min_length() > kLargestBatch || batch.get_max_length() == 0) {
        throw Error(fmt::format("it has states, or its batch is not from 1 to {}.", kLargestBatch));
    }
    for (const auto& input : model.inputs()) {
        const ov::PartialShape& shape = input.get_partial_shape();
        const ov::Layout layout = ov::layout::get_layout(input);
        if (!ov::layout::has_batch(layout) || ov::layout::batch_idx(layout) != 0 || shape.rank().is_dynamic() ||
            shape.size() == 0 || shape[0] != batch ||
            !std::all_of(shape.begin() + 1, shape.end(), [](const auto& size) { return size.is_static(); })) {
            throw Error(fmt::format(
                "input {} does not have that batch in front, as N in its layout, and fixed sizes behind it.",
                quote(describe_port(input).label())));
        }
    }
}

std::shared_ptr<ov::Model> with_batch(const ov::Model& model, std::int64_t batch) {
    auto copy = model.clone();
    for (const auto& parameter : copy->get_parameters()) {
        ov::PartialShape shape = parameter->get_partial_shape();
        shape[0] = batch;
        parameter->set_partial_shape(shape);
    }
    copy->validate_nodes_and_infer_types();
    return copy;
}

/// Whether a tensor is `items` of what it is for one item, one after another.
bool grows_with_batch(const ov::PartialShape& one, ov::PartialShape many, std::int64_t items) {
    if (one.is_dynamic() || many.is_dynamic() || one.size() == 0 || many.size() == 0 ||
        many[0].get_length() != one[0].get_length() * items) {
        return false;
    }
    many[0] = one[0];
    return many == one;
}

/// Reads the attribute in which most operations keep their axis.
class AxisFinder final : public ov::AttributeVisitor {
public:
    using ov::AttributeVisitor::on_adapter;
    void on_adapter(const std::string& /*name*/, ov::ValueAccessor<void>& /*value*/) override {}
    void on_adapter(const std::string& name, ov::ValueAccessor<std::int64_t>& value) override {
        if (name == "axis") {
            axes.push_back(value.get());
        }
    }

    std::vector<std::int64_t> axes;
};

/// Whether an operation could let one item influence another although every shape looks innocent.
bool may_mix_items(ov::Node& node, bool data_is_first_input) {
    static const std::map<std::string_view, std::size_t> kAxesInput{{"CumSum", 1}, {"MVN", 1},  {"NormalizeL2", 1},
                                                                    {"LRN", 1},    {"Roll", 2}, {"Gather", 2}};
    const std::string_view type = node.get_type_name();
    for (const std::string_view suspect :
         {"Reverse", "Scatter", "GatherND", "GatherElements", "Einsum", "DFT", "IDFT", "RDFT", "IRDFT", "ROI"}) {
        if (type.starts_with(suspect)) {
            return true;
        }
    }
    const auto constant = [&](std::size_t input) {
        return input < node.get_input_size() ? ov::as_type<ov::op::v0::Constant>(node.get_input_node_ptr(input))
                                             : nullptr;
    };
    if (ov::is_type<ov::op::util::MultiSubGraphOp>(&node)) {
        return true;
    }
    if (type == "Slice" || type == "StridedSlice") {
        const auto steps =
            constant(3) != nullptr ? constant(3)->cast_vector<std::int64_t>() : std::vector<std::int64_t>{-1};
        return std::any_of(steps.begin(), steps.end(), [](std::int64_t step) { return step < 0; });
    }
    AxisFinder finder;
    if (const auto input = kAxesInput.find(type); input != kAxesInput.end()) {
        finder.axes = constant(input->second) != nullptr ? constant(input->second)->cast_vector<std::int64_t>()
                                                         : std::vector<std::int64_t>{0};
    } else {
        node.visit_attributes(finder);
    }
    const auto rank = static_cast<std::int64_t>(node.get_input_partial_shape(0).size());
    return data_is_first_input && std::any_of(finder.axes.begin(), finder.axes.end(),
                                              [&](std::int64_t axis) { return axis == 0 || axis == -rank; });
}

/// Follows the inputs' values through two copies of a model. A doubt is a refusal: the compiler is always right.
void require_independent_items(const ov::Model& one, const ov::Model& many, std::int64_t items) {
    const auto small = one.get_ordered_ops();
    const auto large = many.get_ordered_ops();
    std::unordered_set<const ov::Node*> carries_values;
    std::unordered_set<const ov::Node*> carries_sizes;
    for (std::size_t index = 0; index < large.size(); ++index) {
        ov::Node& node = *large[index];
        const auto fed_by = [&](const auto& sources) {
            const auto inputs = node.input_values();
            return std::any_of(inputs.begin(), inputs.end(),
                               [&](const auto& input) { return sources.contains(input.get_node()); });
        };
        bool sound = true;
        if (ov::is_type<ov::op::util::ShapeOfBase>(&node) || (!fed_by(carries_values) && fed_by(carries_sizes))) {
            carries_sizes.insert(&node);
            sound = !node.get_output_element_type(0).is_real();  // The batch's size may be entering the arithmetic.
        } else if (ov::is_type<ov::op::v0::Parameter>(&node) || fed_by(carries_values)) {
            carries_values.insert(&node);
            for (std::size_t output = 0; output < node.get_output_size(); ++output) {
                sound = sound && grows_with_batch(small.at(index)->get_output_partial_shape(output),
                                                  node.get_output_partial_shape(output), items);
            }
            sound = sound && (node.get_input_size() == 0 ||
                              !may_mix_items(node, carries_values.contains(node.get_input_node_ptr(0))));
        }
        if (!sound) {
            throw Error(fmt::format("{} may mix the items of the batch.", quote(node.get_friendly_name())));
        }
    }
}

std::shared_ptr<ov::Model> model_for_one_item(const ov::Model& model, const ov::Dimension& batch, BatchMode mode) {
    require_batch_in_front(model, batch);
    const std::int64_t items = batch.is_static() ? batch.get_length() : 2;
    auto one = with_batch(model, 1);
    const auto many = with_batch(model, items);
    for (std::size_t index = 0; index < one->get_output_size(); ++index) {
        const ov::PartialShape& shape = one->get_output_partial_shape(index);
        if (!grows_with_batch(shape, many->get_output_partial_shape(index), items) || shape[0] != 1) {
            throw Error(fmt::format("output {} does not have the batch in front.", index));
        }
    }
    for (const auto& ports : {model.inputs(), model.outputs()}) {
        if (std::any_of(ports.begin(), ports.end(),
                        [](const auto& port) { return port.get_element_type().bitwidth() < 8; })) {
            throw Error("the items of a port do not start on whole bytes.");
        }
    }
    if (mode == BatchMode::AUTO) {  // With PLUGIN the caller vouches for it.
        require_independent_items(*one, *many, items);
    }
    return one;
}

}  // namespace

SplitBatch split_batch(const ov::Model& model, BatchMode mode) {
    const auto batch = mode == BatchMode::COMPILER ? std::nullopt : declared_batch(model);
    if (batch && *batch != 1) {
        try {
            return {model_for_one_item(model, *batch, mode), batch->is_static() ? batch->get_length() : kDynamicBatch};
        } catch (const std::runtime_error& error) {
            if (mode == BatchMode::PLUGIN) {
                throw Error("NPU_BATCH_MODE=PLUGIN cannot serve this model.", message_of(error),
                            "use AUTO or COMPILER.");
            }
        }
    }
    return {model.clone()};
}

}  // namespace opennpu
