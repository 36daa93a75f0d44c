#include "openvino/model/addressed_model.hpp"

#include <openvino/core/attribute_visitor.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/pass/serialize.hpp>
#include <sstream>

#include "base/checksum.hpp"
#include "formats/model_parts.hpp"
#include "openvino/model/constant_nodes.hpp"

namespace opennpu {
namespace {

class WeightsPointer final : public ov::RuntimeAttribute {
public:
    OPENVINO_RTTI("WeightsPointerAttribute", "0", ov::RuntimeAttribute);

    explicit WeightsPointer(const ov::op::v0::Constant& constant)
        : address_(reinterpret_cast<std::intptr_t>(constant.get_data_ptr())),
          size_(static_cast<std::int64_t>(constant.get_byte_size())) {}

    using ov::RuntimeAttribute::visit_attributes;
    bool visit_attributes(ov::AttributeVisitor& visitor) override {
        visitor.on_attribute("mp", address_);
        visitor.on_attribute("ms", size_);
        return true;
    }

private:
    std::int64_t address_;
    std::int64_t size_;
};

class Nowhere final : public std::streambuf {
    std::streamsize xsputn(const char* /*text*/, std::streamsize count) override { return count; }
    int_type overflow(int_type letter) override { return letter; }
    pos_type seekoff(off_type /*offset*/, std::ios::seekdir /*from*/, std::ios::openmode /*mode*/) override {
        return 0;
    }
};

/// `xml`, with 0 for the number that follows each `lead`.
std::string with_zero_after(std::string_view xml, std::string_view lead) {
    std::string changed;
    for (std::size_t at = xml.find(lead); at != std::string_view::npos; at = xml.find(lead)) {
        changed.append(xml.substr(0, at + lead.size())) += '0';
        xml.remove_prefix(xml.find('"', at + lead.size()));
    }
    return changed.append(xml);
}

}  // namespace

bool AddressedModel::is_possible(const ov::Model& model) {
    const auto constants = constants_in(model);
    return std::none_of(constants.begin(), constants.end(),
                        [](const auto& each) { return each->get_element_type() == ov::element::string; });
}

AddressedModel AddressedModel::of(const std::shared_ptr<ov::Model>& model, Version compiler) {
    for (const auto& constant : constants_in(*model)) {
        constant->get_rt_info()[WeightsPointer::get_type_info_static()] = WeightsPointer(*constant);
    }
    Nowhere nowhere;
    std::ostream weights(&nowhere);
    std::ostringstream text;
    ov::pass::Serialize(text, weights).run_on_model(model);
    // Compilers have only ever been given constants with no offset and no size.
    const std::string xml = with_zero_after(text.str(), R"( offset="0" size=")");

    constexpr std::uint64_t kXmlOffset = ModelParts::kAddressedHeadSize + 2 * sizeof(std::uint16_t);
    const auto kept = std::make_shared<std::pair<ByteWriter, std::shared_ptr<ov::Model>>>(ByteWriter(), model);
    ByteWriter& writer = kept->first;
    // The offset and size of the version, of constants that are given as bytes, and of the XML.
    for (const auto field : std::to_array<std::uint64_t>(
             {ModelParts::kAddressedHeadSize, 2 * sizeof(std::uint16_t), kXmlOffset, 0, kXmlOffset, xml.size()})) {
        writer.number<std::uint64_t>(field);
    }
    writer.number<std::uint16_t>(compiler.major);
    writer.number<std::uint16_t>(compiler.minor);
    writer.raw(xml);
    return {{as_bytes(writer.data()), kept}, checksum(as_bytes(with_zero_after(xml, R"( version="0" mp=")")))};
}

std::uint64_t AddressedModel::cache_key(const ov::Model& model) const {
    RunningChecksum sum;
    sum.add(as_bytes(std::to_string(xml_checksum)));
    for (const auto& constant : constants_in(model)) {
        sum.add(bytes_in(*constant));
    }
    return sum.value();
}

}  // namespace opennpu
