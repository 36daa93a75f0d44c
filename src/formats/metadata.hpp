#pragma once

#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/version.hpp"

namespace opennpu {

inline constexpr Version kOldestMetadata{2, 0};
inline constexpr Version kNewestMetadata{2, 7};
/// The oldest version with a descriptor. No reader accepts a version newer than its own.
inline constexpr Version kWrittenMetadata{2, 6};

inline constexpr std::int64_t kDynamicBatch = -1;
inline constexpr std::int64_t kLargestBatch = 4096;
inline constexpr std::size_t kMostInitGraphs = 4096;
inline constexpr std::size_t kLongestDescriptor = std::size_t{64} << 10U;

/// The fields that follow a payload, shared with Intel's plugin. See docs/formats.md.
struct Metadata {
    Version version = kWrittenMetadata;
    Version openvino;
    /// Not empty if the weights are outside the blob.
    std::vector<std::uint64_t> init_sizes;
    /// Not 0 if the graph takes one item and the plugin runs the batch.
    std::int64_t batch = 0;
    std::vector<std::string> input_layouts;
    std::vector<std::string> output_layouts;
    Version compiler;
    bool encrypted = false;
    std::string descriptor;
    bool host_executed = false;

    /// Leaves the reader behind the last field of the version that it finds.
    static Metadata read(ByteReader& reader);
    /// Writes the fields that `version` has.
    void write(ByteWriter& writer) const;
    /// Throws `Error` for a kind of blob that OpenNPU does not run.
    void require_runnable() const;
    bool operator==(const Metadata&) const = default;
};

}  // namespace opennpu
