#pragma once

#include <filesystem>
#include <fstream>

#include "core/blob/container.hpp"
#include "core/blob/payload.hpp"

namespace opennpu {

/// A file that may hold an exported blob, an entry of OpenVINO's cache, or a bare payload.
class BlobFile {
public:
    /// Throws `Error` only if the file cannot be opened.
    explicit BlobFile(const std::filesystem::path& path);

    std::uint64_t size() const { return size_; }
    bool is_cache_entry() const { return blob_.size() != size_; }
    /// Whether it starts or ends as an NPU blob does, whatever lies between.
    bool looks_like_npu() const;

    /// For an import.
    std::istream& stream_at_blob() { return stream_.seekg(static_cast<std::streamoff>(size_ - blob_.size())); }

    struct Contents {
        /// Nothing for a bare payload.
        std::optional<Container> container;
        PayloadKind payload = PayloadKind::Unknown;
        std::uint64_t payload_size = 0;
        /// From the metadata, or else from the payload. Empty if neither has one.
        std::string descriptor;
        /// From our block, or else as much as the payload tells.
        ModelSummary model;
    };

    /// Reads the few parts that describe it. Throws `Error` if it is no blob, or a damaged one.
    Contents read() const;
    /// Reads it all. False if it has no checksum; throws `Error` if the checksum does not match.
    bool verify(const Contents& contents) const;

private:
    std::ifstream stream_;
    Source blob_;
    std::uint64_t size_;
};

}  // namespace opennpu
