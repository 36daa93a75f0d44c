#include "family/model/original_weights.hpp"

#include <fmt/core.h>

#include <openvino/op/constant.hpp>

#include "family/abi/weightless_attribute.hpp"

namespace opennpu {
namespace {

/// Calls `visit(number, offset, constant)` for each. A compiler numbers all constants, in this order.
template <class Visit>
OriginalWeights visit_original_weights(const ov::Model& model, Visit visit) {
    OriginalWeights weights;
    std::size_t count = 0;
    for (const auto& node : model.get_ordered_ops()) {
        const auto constant = ov::as_type_ptr<ov::op::v0::Constant>(node);
        if (!constant) {
            continue;
        }
        const std::size_t number = count++;
        const auto found = constant->get_rt_info().find(ov::WeightlessCacheAttribute::get_type_info_static());
        if (found == constant->get_rt_info().end() || constant->get_element_type() == ov::element::string) {
            continue;
        }
        const auto& place = found->second.as<ov::WeightlessCacheAttribute>();
        const Bytes bytes(static_cast<const std::uint8_t*>(constant->get_data_ptr()), constant->get_byte_size());
        // In an ONNX file that holds its own weights, the offset is only a number, and there is no size.
        if (bytes.empty() || (place.original_size != 0 && place.original_size != bytes.size()) ||
            place.original_dtype != constant->get_element_type()) {
            continue;  // It was converted after it was read.
        }
        // A model that was joined from two files may have other bytes at the same offset. Those stay in the blob.
        const Bytes first = weights.emplace(place.bin_offset, bytes).first->second;
        if (first.size() == bytes.size() && (first.data() == bytes.data() || as_text(first) == as_text(bytes))) {
            visit(number, place.bin_offset, *constant);
        }
    }
    return weights;
}

}  // namespace

OriginalWeights original_weights_of(const ov::Model& model) {
    return visit_original_weights(model,
                                  [](std::size_t /*number*/, std::size_t /*offset*/, const auto& /*constant*/) {});
}

OriginalWeights mark_original_weights(ov::Model& model, std::uint64_t most_elements) {
    return visit_original_weights(
        model, [&](std::size_t number, std::size_t offset, const ov::op::v0::Constant& constant) {
            if (ov::shape_size(constant.get_shape()) > most_elements) {
                return;
            }
            model.set_rt_info(std::to_string(offset), fmt::format("ws_bin_offset_{}", number));
            model.set_rt_info(std::to_string(constant.get_byte_size()), fmt::format("ws_original_size_{}", number));
            model.set_rt_info(constant.get_element_type().get_type_name(), fmt::format("ws_original_dtype_{}", number));
        });
}

}  // namespace opennpu
