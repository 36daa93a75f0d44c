#include "plugin/batching/batching.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/metadata.hpp"
#include "openvino/model/ports.hpp"
#include "plugin/batching/batch_independence.hpp"

namespace opennpu {
namespace {

using ov::intel_npu::BatchMode;

/// Whether an input's layout says that its first axis is the batch.
bool has_batch_in_front(const ov::Output<const ov::Node>& input) {
    const ov::Layout layout = ov::layout::get_layout(input);
    const ov::PartialShape& shape = input.get_partial_shape();
    return ov::layout::has_batch(layout) && ov::layout::batch_idx(layout) == 0 && shape.rank().is_static() &&
           shape.size() > 0;
}

void require_batch_in_front(const ov::Model& model, const ov::Dimension& batch) {
    if (!model.get_variables().empty() || batch.get_min_length() > kLargestBatch || batch.get_max_length() == 0) {
        throw Error(fmt::format("it has states, or its batch is not from 1 to {}.", kLargestBatch));
    }
    for (const auto& input : model.inputs()) {
        const ov::PartialShape& shape = input.get_partial_shape();
        if (!has_batch_in_front(input) || shape[0] != batch ||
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

std::shared_ptr<ov::Model> model_for_one_item(const ov::Model& model, const ov::Dimension& batch, BatchMode mode) {
    require_batch_in_front(model, batch);
    const std::int64_t items =
        batch.get_max_length() < 0 ? kLargestBatch : std::min(batch.get_max_length(), kLargestBatch);
    auto one = with_batch(model, 1);
    const auto many = with_batch(model, items);
    for (std::size_t index = 0; index < one->get_output_size(); ++index) {
        const ov::PartialShape& shape = one->get_output_partial_shape(index);
        if (!grows_with_batch(shape, many->get_output_partial_shape(index), items) || shape[0] != 1) {
            throw Error(fmt::format("output {} does not have the batch in front.", index));
        }
    }
    for (const auto& ports : {model.inputs(), model.outputs()}) {
        if (std::ranges::any_of(ports, [](const auto& port) { return port.get_element_type().bitwidth() < 8; })) {
            throw Error("the items of a port do not start on whole bytes.");
        }
    }
    // By choosing PLUGIN, the application vouches that the items are independent.
    if (mode == BatchMode::AUTO) {
        require_independent_items(*one, *many, items, batch.is_dynamic());
    }
    return one;
}

}  // namespace

SplitBatch split_batch(const ov::Model& model, BatchMode mode, const Log& log) {
    const auto inputs = model.inputs();
    const auto batched = mode == BatchMode::COMPILER ? inputs.end() : std::ranges::find_if(inputs, has_batch_in_front);
    if (const ov::Dimension batch = batched != inputs.end() ? batched->get_partial_shape()[0] : 1; batch != 1) {
        try {
            auto one = model_for_one_item(model, batch, mode);
            log.debug("compile: the plugin runs the batch, one item at a time");
            return {std::move(one), batch.is_static() ? batch.get_length() : kDynamicBatch};
        } catch (const std::runtime_error& error) {
            if (mode == BatchMode::PLUGIN) {
                throw Error("NPU_BATCH_MODE=PLUGIN cannot serve this model.", message_of(error),
                            "use AUTO or COMPILER.");
            }
            log.info("the batch is left to the compiler: " + message_of(error));
        }
    }
    return {model.clone()};
}

}  // namespace opennpu
