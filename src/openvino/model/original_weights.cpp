#include "openvino/model/original_weights.hpp"

#include <fmt/core.h>

#include <optional>
#include <set>

#include "base/checksum.hpp"
#include "openvino/model/constant_nodes.hpp"
#include "openvino/plugin_abi/weightless_attribute.hpp"

namespace opennpu {
namespace {

/// Null unless a reader has noted where the constant lies.
const ov::WeightlessCacheAttribute* place_of(const ov::op::v0::Constant& constant) {
    const auto found = constant.get_rt_info().find(ov::WeightlessCacheAttribute::get_type_info_static());
    return found != constant.get_rt_info().end() ? &found->second.as<ov::WeightlessCacheAttribute>() : nullptr;
}

/// Adds a constant to `weights` and gives its offset, if the model's file has it.
std::optional<std::uint64_t> place_among(OriginalWeights& weights, const ov::op::v0::Constant& constant) {
    const auto* const place = place_of(constant);
    if (place == nullptr || constant.get_element_type() == ov::element::string) {
        return std::nullopt;
    }
    const Bytes bytes = bytes_in(constant);
    // In an ONNX file that holds its own weights, the offset is only a number, and there is no size.
    if (bytes.empty() || (place->original_size != 0 && place->original_size != bytes.size()) ||
        place->original_dtype != constant.get_element_type()) {
        return std::nullopt;  // It was converted after it was read.
    }
    // A model that was joined from two files may have other bytes at the same offset. Those stay in the blob.
    const Bytes first = weights.emplace(place->bin_offset, bytes).first->second;
    const bool is_same =
        first.size() == bytes.size() && (first.data() == bytes.data() || as_text(first) == as_text(bytes));
    return is_same ? std::optional(place->bin_offset) : std::nullopt;
}

}  // namespace

OriginalWeights original_weights_of(const ov::Model& model) {
    OriginalWeights weights;
    for (const auto& constant : constants_in(model)) {
        place_among(weights, *constant);
    }
    return weights;
}

bool has_weights_in_another_file(const ov::Model& model) {
    return std::ranges::any_of(constants_in(model), [](const auto& constant) {
        const auto* const place = place_of(*constant);
        return place != nullptr && place->original_size != 0;
    });
}

std::vector<std::uint64_t> unplaced_weights_of(const ov::Model& model) {
    OriginalWeights placed;
    std::set<std::uint64_t> checksums;
    for (const auto& constant : constants_in(model)) {
        if (!place_among(placed, *constant) && constant->get_element_type().is_real()) {
            checksums.insert(checksum(bytes_in(*constant)));
        }
    }
    return {checksums.begin(), checksums.end()};
}

OriginalWeights mark_original_weights(ov::Model& model, std::uint64_t most_elements) {
    OriginalWeights weights;
    std::size_t count = 0;
    for (const auto& node : model.get_ordered_ops()) {
        const auto constant = ov::as_type_ptr<ov::op::v0::Constant>(node);
        if (!constant) {
            continue;
        }
        // The keys and the numbering are those that Intel's compiler reads (storeWeightlessCacheAttribute in OpenVINO's
        // src/plugins/intel_npu/src/compiler_adapter/src/model_serializer.cpp).
        const std::size_t number = count++;
        const auto offset = place_among(weights, *constant);
        if (offset && ov::shape_size(constant->get_shape()) <= most_elements) {
            model.set_rt_info(std::to_string(*offset), fmt::format("ws_bin_offset_{}", number));
            model.set_rt_info(std::to_string(constant->get_byte_size()), fmt::format("ws_original_size_{}", number));
            model.set_rt_info(constant->get_element_type().get_type_name(),
                              fmt::format("ws_original_dtype_{}", number));
        }
    }
    return weights;
}

}  // namespace opennpu
