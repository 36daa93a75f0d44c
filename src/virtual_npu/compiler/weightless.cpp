#include "virtual_npu/compiler/weightless.hpp"

#include <fmt/core.h>

#include "level_zero/declarations/npu_extensions.hpp"

namespace opennpu::virtual_npu {
namespace {

// Small constants stay inside, and there are several init graphs. Intel's compiler may do either, so a plugin has to
// cope with both.
constexpr std::uint64_t kSmallestOutside = 256;
constexpr std::uint64_t kLargestArgument = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t kMostInits = 3;

Port bytes_named(std::string_view prefix, std::uint64_t offset, std::uint64_t size) {
    const std::string name = fmt::format("{}{}", prefix, offset);
    const auto length = static_cast<std::int64_t>(size);
    return {.name = name, .node_name = name, .type = "u8", .shape = {{length, length}}};
}

std::string payload_of(VirtualPayload head, Bytes xml, Bytes weights) {
    std::string payload = head.head(xml, weights).append(as_text(xml));
    payload.resize(head.weights_offset());
    return payload.append(as_text(weights));
}

}  // namespace

std::vector<std::string> weightless_payloads(VirtualPayload head, const ModelParts& parts,
                                             const std::vector<protocol::OriginalWeight>& marked) {
    std::map<std::uint64_t, protocol::OriginalWeight> outside;  // Equal constants share one offset.
    for (const protocol::OriginalWeight& weight : marked) {
        if (weight.size >= kSmallestOutside && weight.size <= kLargestArgument) {
            outside.emplace(weight.offset, weight);
        }
    }
    std::vector<VirtualPayload> inits(std::min(kMostInits, outside.size()),
                                      {.descriptor = head.descriptor, .model = {.name = head.model.name}});
    std::string inside;
    std::uint64_t done = 0;
    std::size_t turn = 0;
    for (const auto& [offset, weight] : outside) {
        inside += as_text(parts.weights.subspan(done, offset - done));
        done = offset + weight.size;
        ModelSummary& init = inits[turn++ % inits.size()].model;
        init.inputs.push_back(bytes_named(ze::kOriginalWeightsPrefix, weight.offset_in_file, weight.size));
        init.outputs.push_back(bytes_named(ze::kTransformedWeightsPrefix, offset, weight.size));
        head.model.inputs.push_back(init.outputs.back());
    }
    inside += as_text(parts.weights.subspan(done));
    std::vector<std::string> payloads;
    payloads.reserve(inits.size() + 1);
    for (const VirtualPayload& init : inits) {
        payloads.push_back(payload_of(init, {}, {}));
    }
    payloads.push_back(payload_of(std::move(head), parts.xml, as_bytes(inside)));
    return payloads;
}

}  // namespace opennpu::virtual_npu
