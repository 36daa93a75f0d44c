#include "formats/metadata.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "formats/port.hpp"

namespace opennpu {
namespace {

// The minor version that added each field.
enum Since : std::uint16_t { InitSizes = 1, Batch, Layouts, CompilerVersion, Encryption, DescriptorText, BlobType };

}  // namespace

void Metadata::describe(FieldCodec fields) {
    std::uint32_t packed_version = version.packed();
    fields.number<std::uint32_t>(packed_version, "version");
    version = Version::unpack(packed_version);
    if (fields.is_reading() && (version < kOldestMetadata || version > kNewestMetadata)) {
        throw Error(ErrorKind::UnsupportedFormat, "The blob's format is not supported.",
                    fmt::format("its metadata has version {}, and OpenNPU reads {} to {}.", version.short_text(),
                                kOldestMetadata.short_text(), kNewestMetadata.short_text()),
                    "compile the model again.");
    }
    constexpr std::uint8_t kLastBlobType = 2;
    const auto has = [&](Since field) { return version.minor >= field; };
    for (std::uint16_t* part : {&openvino.major, &openvino.minor, &openvino.patch}) {
        fields.number<std::uint16_t>(*part, "OpenVINO version");
    }
    if (has(InitSizes)) {
        fields.list<std::uint64_t>(init_sizes, kMostInitGraphs, "number of init schedules",
                                   [&](auto& size) { fields.number<std::uint64_t>(size, "size of an init schedule"); });
    }
    if (has(Batch)) {
        fields.number<std::int64_t>(batch, "batch");
        if (batch < kDynamicBatch || batch > kLargestBatch) {
            fields.refuse_if_reading(fmt::format("the batch is {}, and the limit is {}.", batch, kLargestBatch));
        }
    }
    if (has(Layouts)) {
        std::size_t inputs = input_layouts.size();
        std::size_t outputs = output_layouts.size();
        fields.bounded<std::uint64_t>(inputs, kMostPorts, "number of input layouts");
        fields.bounded<std::uint64_t>(outputs, kMostPorts, "number of output layouts");
        const auto describe_layout = [&](std::string& layout) { fields.text<std::uint16_t>(layout, "layout"); };
        fields.items(input_layouts, inputs, describe_layout);
        fields.items(output_layouts, outputs, describe_layout);
    }
    if (has(CompilerVersion)) {
        std::uint32_t packed = compiler.packed();
        fields.number<std::uint32_t>(packed, "compiler version");
        compiler = Version::unpack(packed);
    }
    if (has(Encryption)) {
        fields.number<std::uint8_t>(encrypted, "encryption flag");
    }
    if (has(DescriptorText)) {
        std::size_t length = descriptor.size();
        fields.bounded<std::uint64_t>(length, kLongestDescriptor, "length of the descriptor");
        fields.characters(descriptor, length, "descriptor");
        descriptor = descriptor.substr(0, descriptor.find('\0'));
    }
    if (has(BlobType)) {
        fields.bounded<std::uint8_t>(host_executed, kLastBlobType, "blob type");
    }
}

void Metadata::require_runnable() const {
    if (host_executed) {
        throw Error(ErrorKind::UnsupportedFormat, "The blob is not supported.",
                    "it is host-executed, and OpenNPU runs no code from a blob on the host.",
                    "compile the model again, without NPU_COMPILATION_MODE=HostCompile.");
    }
}

}  // namespace opennpu
