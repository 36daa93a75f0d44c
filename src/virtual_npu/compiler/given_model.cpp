#include "virtual_npu/compiler/given_model.hpp"

#include <map>
#include <pugixml.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/xml.hpp"
#include "formats/source.hpp"
#include "os/page_buffer.hpp"

namespace opennpu::virtual_npu {
namespace {

/// The constant that a `WeightsPointerAttribute` points to: `mp` is its address, and `ms` its size. `data` is the
/// element of that constant, which must have no place among the inline weights.
Bytes bytes_at(pugi::xml_node pointer, pugi::xml_node data) {
    const auto address = parse_integer<std::uintptr_t>(pointer.attribute("mp").value());
    const auto size = parse_integer<std::size_t>(pointer.attribute("ms").value());
    const bool has_place = data.attribute("offset").as_ullong(1) != 0 || data.attribute("size").as_ullong(1) != 0;
    if (!address || !size || (*address == 0 && *size != 0) || has_place) {
        throw Error("The serialized model is damaged.", "the address of a constant is malformed.");
    }
    return {reinterpret_cast<const std::uint8_t*>(*address), *size};  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

GivenModel::GivenModel(Bytes serialized) {
    ByteReader head(serialized, "The serialized model");
    if (head.number<std::uint64_t>("start") != ModelParts::kAddressedHeadSize) {
        parts_ = ModelParts::of(serialized);
        return;
    }
    head.number<std::uint64_t>("size of the version");
    const auto next_part = [&] {
        const auto offset = head.number<std::uint64_t>("offset of a part");
        return Source(serialized).slice(offset, head.number<std::uint64_t>("size of a part")).view().value();
    };
    const Bytes inline_weights = next_part();
    gather(as_text(next_part()), inline_weights);
}

void GivenModel::gather(std::string_view xml, Bytes inline_weights) {
    std::map<std::pair<const std::uint8_t*, std::size_t>, std::size_t> offsets{
        {{inline_weights.data(), inline_weights.size()}, 0}};
    std::size_t size = inline_weights.size();
    const auto give_place = [&](pugi::xpath_node pointer) {
        pugi::xml_node rt_info = pointer.parent();
        const pugi::xml_node data = rt_info.parent().child("data");
        const Bytes constant = bytes_at(pointer.node(), data);
        const auto [known, is_new] = offsets.try_emplace({constant.data(), constant.size()}, round_up(size, 64));
        size = is_new ? known->second + constant.size() : size;
        data.attribute("offset").set_value(known->second);
        data.attribute("size").set_value(constant.size());
        rt_info.remove_child(pointer.node());
    };
    // An element with children is not selected, since removing it could free another that is still to be visited.
    const std::string plain = edited_xml(xml, "//attribute[@name='WeightsPointerAttribute'][not(*)]", give_place);
    gathered_.emplace(round_up(size, kPageSize) + plain.size());
    for (const auto& [constant, offset] : offsets) {
        gathered_->write(offset, {constant.first, constant.second});
    }
    parts_ = {gathered_->write(round_up(size, kPageSize), as_bytes(plain)), gathered_->pages().first(size)};
}

void GivenModel::move_weights_to(std::uint8_t* destination) {
    constexpr std::size_t kStep = std::size_t{4} << 20U;
    for (std::size_t offset = 0; offset < parts_.weights.size(); offset += kStep) {
        const std::size_t size = std::min(kStep, parts_.weights.size() - offset);
        std::copy_n(&parts_.weights[offset], size, destination + offset);
        if (gathered_ && size == kStep) {
            SharedBlock::clear(gathered_->pages().subspan(offset, size));
        }
    }
}

}  // namespace opennpu::virtual_npu
