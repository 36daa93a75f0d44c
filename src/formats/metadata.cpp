#include "formats/metadata.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "formats/port.hpp"

namespace opennpu {
namespace {

// The minor version that added each field.
enum Since : std::uint16_t { InitSizes = 1, Batch, Layouts, CompilerVersion, Encryption, DescriptorText, BlobType };

/// The fields behind the version.
void describe(FieldCodec fields, Metadata& metadata) {
    constexpr std::uint8_t kLastBlobType = 2;
    const auto has = [&](Since field) { return metadata.version.minor >= field; };
    for (std::uint16_t* part : {&metadata.openvino.major, &metadata.openvino.minor, &metadata.openvino.patch}) {
        fields.number<std::uint16_t>(*part, "OpenVINO version");
    }
    if (has(InitSizes)) {
        fields.list<std::uint64_t>(metadata.init_sizes, kMostInitGraphs, "number of init schedules",
                                   [&](auto& size) { fields.number<std::uint64_t>(size, "size of an init schedule"); });
    }
    if (has(Batch)) {
        fields.number<std::int64_t>(metadata.batch, "batch");
        if (metadata.batch < kDynamicBatch || metadata.batch > kLargestBatch) {
            fields.refuse_if_reading(
                fmt::format("the batch is {}, and the limit is {}.", metadata.batch, kLargestBatch));
        }
    }
    if (has(Layouts)) {
        std::size_t inputs = metadata.input_layouts.size();
        std::size_t outputs = metadata.output_layouts.size();
        fields.bounded<std::uint64_t>(inputs, kMostPorts, "number of input layouts");
        fields.bounded<std::uint64_t>(outputs, kMostPorts, "number of output layouts");
        const auto describe_layout = [&](std::string& layout) { fields.text<std::uint16_t>(layout, "layout"); };
        fields.items(metadata.input_layouts, inputs, describe_layout);
        fields.items(metadata.output_layouts, outputs, describe_layout);
    }
    if (has(CompilerVersion)) {
        std::uint32_t packed = metadata.compiler.packed();
        fields.number<std::uint32_t>(packed, "compiler version");
        metadata.compiler = Version::unpack(packed);
    }
    if (has(Encryption)) {
        fields.number<std::uint8_t>(metadata.encrypted, "encryption flag");
    }
    if (has(DescriptorText)) {
        std::size_t length = metadata.descriptor.size();
        fields.bounded<std::uint64_t>(length, kLongestDescriptor, "length of the descriptor");
        fields.characters(metadata.descriptor, length, "descriptor");
    }
    if (has(BlobType)) {
        fields.bounded<std::uint8_t>(metadata.host_executed, kLastBlobType, "blob type");
    }
}

}  // namespace

Metadata Metadata::read(ByteReader& reader) {
    Metadata metadata{.version = Version::unpack(reader.number<std::uint32_t>("version"))};
    if (metadata.version < kOldestMetadata || metadata.version > kNewestMetadata) {
        throw Error(
            ErrorKind::UnsupportedFormat, "The blob's format is not supported.",
            fmt::format("its metadata has version {}, and OpenNPU reads {} to {}.", metadata.version.short_text(),
                        kOldestMetadata.short_text(), kNewestMetadata.short_text()),
            "compile the model again.");
    }
    describe(FieldCodec(reader), metadata);
    metadata.descriptor = metadata.descriptor.substr(0, metadata.descriptor.find('\0'));
    return metadata;
}

void Metadata::require_runnable() const {
    if (host_executed) {
        throw Error(ErrorKind::UnsupportedFormat, "The blob is not supported.",
                    "it is host-executed, and OpenNPU runs no code from a blob on the host.",
                    "compile the model again, without NPU_COMPILATION_MODE=HostCompile.");
    }
}

void Metadata::write(ByteWriter& writer) const {
    writer.number<std::uint32_t>(version.packed());
    Metadata copy = *this;
    describe(FieldCodec(writer), copy);
}

}  // namespace opennpu
