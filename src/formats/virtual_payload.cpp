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

Review read_review(ByteReader& reader) {
    Review review{.judge = reader.text("judge")};
    for (auto left = reader.count(Review::kMostFindings, "number of findings"); left > 0; --left) {
        review.findings.push_back(
            {reader.text("node"), reader.text("type"), reader.text("finding"), reader.text("hint")});
    }
    for (auto left = reader.count(reader.remaining(), "number of types"); left > 0; --left) {
        std::string type = reader.text("type");
        review.types.emplace(std::move(type), reader.text("node"));
    }
    return review;
}

void write_review(const Review& review, ByteWriter& writer) {
    writer.text(review.judge);
    writer.count(review.findings.size(), Review::kMostFindings);
    for (const Finding& finding : review.findings) {
        for (const std::string* text : {&finding.node, &finding.type, &finding.message, &finding.hint}) {
            writer.text(*text);
        }
    }
    writer.count(review.types.size());
    for (const auto& [type, node] : review.types) {
        writer.text(type);
        writer.text(node);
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
    VirtualPayload head;
    head.xml_offset = kPreambleSize + fields.size();
    head.xml_size = reader.count<std::uint64_t>(payload.size(), "size of the XML");
    head.weights_size = reader.count<std::uint64_t>(payload.size(), "size of the weights");
    head.xml_checksum = reader.number<std::uint64_t>("XML's checksum");
    head.weights_checksum = reader.number<std::uint64_t>("weights' checksum");
    head.descriptor = reader.text("descriptor");
    head.model = ModelSummary::read(reader);
    if (const auto estimate = version >= 2 ? reader.number<std::uint64_t>("estimate") : 0; estimate != 0) {
        head.estimate_ms = static_cast<double>(estimate) / kNanosecondsInMs;
    }
    if (version >= 3) {
        head.review = read_review(reader);
    }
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
        ByteReader({}, kVirtualSubject).refuse("the checksum of its model does not match.");
    }
}

std::string VirtualPayload::head(Bytes xml, Bytes weights) {
    xml_size = xml.size();
    weights_size = weights.size();
    xml_checksum = checksum(xml);
    weights_checksum = checksum(weights);
    ByteWriter fields;
    for (const std::uint64_t value : {xml_size, weights_size, xml_checksum, weights_checksum}) {
        fields.number<std::uint64_t>(value);
    }
    fields.text(descriptor);
    model.write(fields);
    fields.number<std::uint64_t>(std::llround(estimate_ms.value_or(0) * kNanosecondsInMs));
    write_review(review, fields);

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
