#include "virtual_npu/compiler/given_model.hpp"

#include <fmt/core.h>

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/source.hpp"
#include "os/page_buffer.hpp"

namespace opennpu::virtual_npu {
namespace {

[[noreturn]] void refuse_address() {
    throw Error("The serialized model is damaged.", "the address of a constant is malformed.");
}

/// The value of that attribute in an XML element.
std::string_view attribute_in(std::string_view element, std::string_view name) {
    const std::string lead = fmt::format(" {}=\"", name);
    const std::size_t start = element.find(lead);
    if (start == std::string_view::npos) {
        refuse_address();
    }
    element.remove_prefix(start + lead.size());
    return element.substr(0, element.find('"'));
}

/// The constant that a `WeightsPointerAttribute` points to: `mp` is its address, and `ms` its size.
Bytes bytes_at(std::string_view element) {
    const auto address = parse_integer<std::uintptr_t>(attribute_in(element, "mp"));
    const auto size = parse_integer<std::size_t>(attribute_in(element, "ms"));
    if (!address || !size || (*address == 0 && *size != 0)) {
        refuse_address();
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
    constexpr std::string_view kPointer = R"(<attribute name="WeightsPointerAttribute")";
    constexpr std::string_view kNoPlace = R"( offset="0" size="0")";
    std::map<std::pair<const std::uint8_t*, std::size_t>, std::size_t> offsets{
        {{inline_weights.data(), inline_weights.size()}, 0}};
    std::size_t size = inline_weights.size();
    std::string plain;
    for (std::size_t start = xml.find(kPointer); start != std::string_view::npos; start = xml.find(kPointer)) {
        const std::size_t end = xml.find('>', start);
        const std::size_t place = xml.rfind(kNoPlace, start);
        if (end == std::string_view::npos || place == std::string_view::npos) {
            refuse_address();
        }
        const Bytes constant = bytes_at(xml.substr(start, end - start));
        const auto [known, is_new] = offsets.try_emplace({constant.data(), constant.size()}, round_up(size, 64));
        size = is_new ? known->second + constant.size() : size;
        plain.append(xml.substr(0, place)) += fmt::format(R"( offset="{}" size="{}")", known->second, constant.size());
        plain.append(xml.substr(0, start).substr(place + kNoPlace.size()));
        xml.remove_prefix(end + 1);
    }
    plain.append(xml);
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
