// The fields that follow a payload, which Intel's plugin reads and writes too: see
// src/plugins/intel_npu/src/plugin/src/metadata.cpp in openvinotoolkit/openvino. docs/formats.md has the bytes.
#pragma once

#include <string>
#include <vector>

#include "base/field_codec.hpp"
#include "base/version.hpp"

namespace opennpu {

inline constexpr Version kOldestMetadata{2, 0};
inline constexpr Version kNewestMetadata{2, 7};
/// We write the oldest version that has a descriptor, because Intel's plugin refuses one that is newer than its own.
inline constexpr Version kWrittenMetadata{2, 6};

inline constexpr std::int64_t kDynamicBatch = -1;
inline constexpr std::int64_t kLargestBatch = 4096;
inline constexpr std::size_t kMostInitGraphs = 4096;
inline constexpr std::size_t kLongestDescriptor = std::size_t{64} << 10U;

struct Metadata {
    Version version = kWrittenMetadata;
    Version openvino;
    /// The size of each init graph. Only a weightless blob has any.
    std::vector<std::uint64_t> init_sizes;
    /// The model's batch size, or `kDynamicBatch`, if the graph takes one item and the plugin runs the batch. Otherwise
    /// 0.
    std::int64_t batch = 0;
    std::vector<std::string> input_layouts;
    std::vector<std::string> output_layouts;
    Version compiler;
    bool encrypted = false;
    std::string descriptor;
    bool host_executed = false;

    /// Reads or writes the version, and the fields that it has. Throws `Error`, which is of the kind
    /// `UnsupportedFormat` if the version that is read is unknown to us.
    void describe(FieldCodec fields);
    /// Throws `Error` for a kind of blob that OpenNPU does not run.
    void require_runnable() const;
    bool operator==(const Metadata&) const = default;
};

}  // namespace opennpu
