#include "openvino/model/addressed_model.hpp"

#include <openvino/core/attribute_visitor.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/pass/serialize.hpp>
#include <sstream>

#include "base/checksum.hpp"
#include "base/xml.hpp"
#include "formats/model_parts.hpp"
#include "openvino/model/constant_nodes.hpp"

namespace opennpu {
namespace {

constexpr std::uint64_t kXmlOffset = ModelParts::kAddressedHeadSize + 2 * sizeof(std::uint16_t);

/// The runtime attribute from which a compiler reads the address ("mp") and the size ("ms") of a constant.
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

/// Discards the weights. Its position is always 0, so every constant gets the offset 0.
class Nowhere final : public std::streambuf {
    std::streamsize xsputn(const char* /*text*/, std::streamsize count) override { return count; }
    int_type overflow(int_type letter) override { return letter; }
    pos_type seekoff(off_type /*offset*/, std::ios::seekdir /*from*/, std::ios::openmode /*mode*/) override {
        return 0;
    }
};

std::string as_zero(const std::string& /*number*/) { return "0"; }

}  // namespace

bool can_serialize_addresses(const ov::Model& model) {
    return std::ranges::none_of(constants_in(model),
                                [](const auto& each) { return each->get_element_type() == ov::element::string; });
}

SharedBytes serialize_addresses(const std::shared_ptr<ov::Model>& model, Version compiler) {
    for (const auto& constant : constants_in(*model)) {
        constant->get_rt_info()[WeightsPointer::get_type_info_static()] = WeightsPointer(*constant);
    }
    Nowhere nowhere;
    std::ostream weights(&nowhere);
    std::ostringstream text;
    ov::pass::Serialize(text, weights).run_on_model(model);
    // Intel's plugin gives such constants the size 0 too, so compilers are known to accept only that form.
    const std::string xml = with_xml_attributes(std::move(text).str(), "//data[@offset='0']/@size", as_zero);

    const auto kept = std::make_shared<std::pair<ByteWriter, std::shared_ptr<ov::Model>>>(ByteWriter(), model);
    ByteWriter& writer = kept->first;
    // The head has an offset and a size for each of three parts: the version, the copied weights (none), and the XML.
    for (const auto field : std::to_array<std::uint64_t>(
             {ModelParts::kAddressedHeadSize, 2 * sizeof(std::uint16_t), kXmlOffset, 0, kXmlOffset, xml.size()})) {
        writer.number<std::uint64_t>(field);
    }
    writer.number<std::uint16_t>(compiler.major);
    writer.number<std::uint16_t>(compiler.minor);
    writer.raw(xml);
    return {as_bytes(writer.data()), kept};
}

std::uint64_t key_without_addresses(Bytes serialized, const ov::Model& model) {
    const std::string xml = with_xml_attributes(as_text(serialized.subspan(kXmlOffset)), "//attribute/@mp", as_zero);
    RunningChecksum sum;
    sum.add(as_bytes(std::to_string(checksum(as_bytes(xml)))));
    for (const auto& constant : constants_in(model)) {
        sum.add(bytes_in(*constant));
    }
    return sum.value();
}

}  // namespace opennpu
