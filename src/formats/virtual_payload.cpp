#include "formats/virtual_payload.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/checksum.hpp"
#include "base/error.hpp"
#include "formats/container.hpp"

namespace opennpu {
namespace {

constexpr std::string_view kVirtualSubject = "The virtual payload";
constexpr double kNanosecondsInMs = 1e6;
// The magic, the version, and the size and checksum of the fields.
constexpr std::size_t kPreambleSize = kVirtualMagic.size() + 2 * sizeof(std::uint32_t) + sizeof(std::uint64_t);

/// The fields that `version` has. Neither half of the IR may be larger than `largest_half`.
void describe(FieldCodec fields, VirtualPayload& head, std::uint32_t version, std::uint64_t largest_half) {
    fields.bounded<std::uint64_t>(head.xml_size, largest_half, "size of the XML");
    fields.bounded<std::uint64_t>(head.weights_size, largest_half, "size of the weights");
    fields.number<std::uint64_t>(head.xml_checksum, "XML's checksum");
    fields.number<std::uint64_t>(head.weights_checksum, "weights' checksum");
    fields.text(head.descriptor, "descriptor");
    head.model.describe(fields);
    if (version >= 2) {
        std::uint64_t nanoseconds = std::llround(head.estimate_ms.value_or(0) * kNanosecondsInMs);
        fields.number<std::uint64_t>(nanoseconds, "estimate");
        if (!head.estimate_ms && nanoseconds != 0) {
            head.estimate_ms = static_cast<double>(nanoseconds) / kNanosecondsInMs;
        }
    }
    if (version >= 3) {
        fields.text(head.review.judge, "judge");
        fields.list(head.review.findings, Review::kMostFindings, "number of findings", [&](Finding& finding) {
            fields.text(finding.node, "node");
            fields.text(finding.type, "type");
            fields.text(finding.message, "finding");
            fields.text(finding.hint, "hint");
        });
        fields.text_map(head.review.types, kLongestTrailer, "number of types", "type", "node");
    }
}

}  // namespace

VirtualPayload VirtualPayload::read(const Source& payload) {
    const std::string preamble_bytes = payload.read(0, kPreambleSize);
    ByteReader preamble(as_bytes(preamble_bytes), kVirtualSubject);
    if (as_text(preamble.bytes(kVirtualMagic.size(), "magic")) != kVirtualMagic) {
        preamble.refuse("it does not start with its magic.");
    }
    const auto version = preamble.number<std::uint32_t>("version");
    if (version == 0 || version > kVersion) {
        throw Error(ErrorKind::UnsupportedFormat, "The virtual payload's format is not supported.",
                    fmt::format("it has version {}, and this OpenNPU reads up to {}.", version, kVersion),
                    "update OpenNPU, or compile the model again.");
    }
    const std::string fields = payload.read(kPreambleSize, preamble.count(kLongestTrailer, "size of the head"));
    if (preamble.number<std::uint64_t>("checksum") != checksum(as_bytes(fields))) {
        preamble.refuse("the checksum of its head does not match.");
    }
    ByteReader reader(as_bytes(fields), kVirtualSubject);
    VirtualPayload head{.xml_offset = kPreambleSize + fields.size()};
    describe(FieldCodec(reader), head, version, payload.size());
    if (reader.remaining() != 0) {
        reader.refuse("its head is longer than its version allows.");
    }
    if (head.size() > payload.size()) {
        reader.refuse(fmt::format("it has {} of its {} bytes.", payload.size(), head.size()));
    }
    return head;
}

void VirtualPayload::verify_body(const Source& payload) const {
    if (payload.slice(xml_offset, xml_size).checksum() != xml_checksum ||
        payload.slice(weights_offset(), weights_size).checksum() != weights_checksum) {
        refuse_as_damaged(kVirtualSubject, "the checksum of its model does not match.");
    }
}

std::string VirtualPayload::head(Bytes xml, Bytes weights) {
    xml_size = xml.size();
    weights_size = weights.size();
    xml_checksum = checksum(xml);
    weights_checksum = checksum(weights);
    ByteWriter fields;
    describe(FieldCodec(fields), *this, kVersion, UINT64_MAX);

    ByteWriter writer;
    writer.raw(kVirtualMagic);
    writer.number<std::uint32_t>(kVersion);
    writer.count(fields.data().size(), kLongestTrailer);
    writer.number<std::uint64_t>(checksum(as_bytes(fields.data())));
    writer.raw(fields.data());
    xml_offset = writer.data().size();
    return writer.data();
}

}  // namespace opennpu
