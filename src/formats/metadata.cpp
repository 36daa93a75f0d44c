#include "formats/metadata.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "formats/port.hpp"

namespace opennpu {
namespace {

// The minor version that added each field.
enum Since : std::uint16_t { InitSizes = 1, Batch, Layouts, CompilerVersion, Encryption, DescriptorText, BlobType };

void read_layouts(ByteReader& reader, Metadata& metadata) {
    const std::size_t inputs = reader.count<std::uint64_t>(kMostPorts, "number of input layouts");
    const std::size_t outputs = reader.count<std::uint64_t>(kMostPorts, "number of output layouts");
    for (std::size_t index = 0; index < inputs + outputs; ++index) {
        auto& layouts = index < inputs ? metadata.input_layouts : metadata.output_layouts;
        layouts.push_back(reader.text<std::uint16_t>("layout"));
    }
}

}  // namespace

Metadata Metadata::read(ByteReader& reader) {
    constexpr std::uint8_t kLastBlobType = 2;
    Metadata metadata;
    metadata.version = Version::unpack(reader.number<std::uint32_t>("version"));
    if (metadata.version < kOldestMetadata || metadata.version > kNewestMetadata) {
        throw Error(
            ErrorKind::UnsupportedFormat, "The blob's format is not supported.",
            fmt::format("its metadata has version {}, and OpenNPU reads {} to {}.", metadata.version.short_text(),
                        kOldestMetadata.short_text(), kNewestMetadata.short_text()),
            "compile the model again.");
    }
    const auto has = [&](Since field) { return metadata.version.minor >= field; };
    for (std::uint16_t* part : {&metadata.openvino.major, &metadata.openvino.minor, &metadata.openvino.patch}) {
        *part = reader.number<std::uint16_t>("OpenVINO version");
    }
    if (has(InitSizes)) {
        for (auto left = reader.count<std::uint64_t>(kMostInitGraphs, "number of init schedules"); left > 0; --left) {
            metadata.init_sizes.push_back(reader.number<std::uint64_t>("size of an init schedule"));
        }
    }
    if (has(Batch)) {
        metadata.batch = reader.number<std::int64_t>("batch");
        if (metadata.batch < kDynamicBatch || metadata.batch > kLargestBatch) {
            reader.refuse(fmt::format("the batch is {}, and the limit is {}.", metadata.batch, kLargestBatch));
        }
    }
    if (has(Layouts)) {
        read_layouts(reader, metadata);
    }
    if (has(CompilerVersion)) {
        metadata.compiler = Version::unpack(reader.number<std::uint32_t>("compiler version"));
    }
    metadata.encrypted = has(Encryption) && reader.number<std::uint8_t>("encryption flag") != 0;
    if (has(DescriptorText)) {
        const std::size_t length = reader.count<std::uint64_t>(kLongestDescriptor, "length of the descriptor");
        const std::string_view text = as_text(reader.bytes(length, "descriptor"));
        metadata.descriptor = text.substr(0, text.find('\0'));
    }
    metadata.host_executed = has(BlobType) && reader.count<std::uint8_t>(kLastBlobType, "blob type") != 0;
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
    const auto has = [&](Since field) { return version.minor >= field; };
    writer.number<std::uint32_t>(version.packed());
    for (const std::uint16_t part : {openvino.major, openvino.minor, openvino.patch}) {
        writer.number<std::uint16_t>(part);
    }
    if (has(InitSizes)) {
        writer.count<std::uint64_t>(init_sizes.size());
        for (const std::uint64_t size : init_sizes) {
            writer.number<std::uint64_t>(size);
        }
    }
    if (has(Batch)) {
        writer.number<std::int64_t>(batch);
    }
    if (has(Layouts)) {
        writer.count<std::uint64_t>(input_layouts.size(), kMostPorts);
        writer.count<std::uint64_t>(output_layouts.size(), kMostPorts);
        for (const auto* layouts : {&input_layouts, &output_layouts}) {
            for (const std::string& layout : *layouts) {
                writer.text<std::uint16_t>(layout);
            }
        }
    }
    if (has(CompilerVersion)) {
        writer.number<std::uint32_t>(compiler.packed());
    }
    if (has(Encryption)) {
        writer.number<std::uint8_t>(encrypted ? 1 : 0);
    }
    if (has(DescriptorText)) {
        writer.count<std::uint64_t>(descriptor.size(), kLongestDescriptor);
        writer.raw(descriptor);
    }
    if (has(BlobType)) {
        writer.number<std::uint8_t>(host_executed ? 1 : 0);
    }
}

}  // namespace opennpu
