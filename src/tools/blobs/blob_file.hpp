#pragma once

#include <filesystem>
#include <fstream>
#include <list>

#include "formats/bundle.hpp"
#include "formats/npuw_seal.hpp"
#include "tools/blobs/blob.hpp"

namespace opennpu {

/// A file that may hold an exported blob, an entry of OpenVINO's cache, a bare payload, or a bundle of blobs.
class BlobFile {
public:
    /// Throws `Error` only if the file cannot be opened.
    explicit BlobFile(const std::filesystem::path& path);

    std::uint64_t size() const { return size_; }
    bool is_cache_entry() const { return blob_.size() != size_; }
    /// Whether it starts or ends as an NPU blob does, whatever lies between, or is a bundle with one.
    bool looks_like_npu() const;

    bool starts_with_payload() const { return starts_as_npu_payload(blob_); }

    /// For an import.
    std::istream& stream_at_blob() { return stream_.seekg(static_cast<std::streamoff>(size_ - blob_.size())); }

    const Source& bytes() const { return blob_; }
    /// Nothing unless it is one of ours, whose members are alternatives. Throws `Error` if it is damaged.
    std::optional<Bundle> own_bundle() const {
        return is_bundle(blob_) ? std::optional(Bundle::read(blob_)) : std::nullopt;
    }
    /// Nothing unless it is an NPUW blob that we have written. Throws `Error` if the seal is damaged.
    std::optional<NpuwSeal> seal() const;
    /// "OpenNPU", "NPUW", "HETERO" or "EPContext" for a file that holds blobs, and otherwise null.
    /// Throws `Error` for a damaged ONNX model.
    const char* bundle_kind() const;
    /// The blob, or the members of a bundle: at least one. They are valid for as long as this is.
    /// Throws `Error` if it is no blob, or a damaged one.
    std::vector<Blob> read() const;

private:
    std::vector<Source> sources() const;

    std::filesystem::path path_;
    std::ifstream stream_;
    /// The files that an EPContext model names.
    mutable std::list<std::ifstream> others_;
    Source blob_;
    std::uint64_t size_;
};

/// The fingerprint that a file's model has: its seal's, or that of the first of its `blobs` that has one. 0 for a
/// HETERO or EPContext file of several parts, which are different models.
std::uint64_t fingerprint_in(const BlobFile& file, const std::vector<Blob>& blobs);

}  // namespace opennpu
