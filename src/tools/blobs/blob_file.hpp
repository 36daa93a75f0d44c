#pragma once

#include <filesystem>
#include <fstream>
#include <list>

#include "formats/bundle.hpp"
#include "formats/npuw_seal.hpp"
#include "tools/blobs/blob.hpp"
#include "tools/blobs/wrapped_ir.hpp"

namespace opennpu {

/// A file that may hold an exported blob, an entry of OpenVINO's cache, a bare payload, or a bundle of blobs.
/// It keeps the file open and reads only the parts that are asked for. Not thread-safe.
class BlobFile {
public:
    /// Throws `Error` only if the file cannot be opened.
    explicit BlobFile(const std::filesystem::path& path);

    std::uint64_t size() const { return size_; }
    bool is_cache_entry() const { return blob_.size() != size_; }
    /// Whether the file starts or ends like an NPU blob, or is a bundle that holds one or wraps IR. It may still be
    /// damaged.
    bool looks_like_npu() const;

    bool starts_with_payload() const { return starts_as_npu_payload(blob_); }

    /// The open file, positioned after the cache's header, as `import_model` takes it.
    std::istream& stream_at_blob() { return stream_.seekg(static_cast<std::streamoff>(size_ - blob_.size())); }

    const Source& bytes() const { return blob_; }
    /// The index, if the file is a bundle of OpenNPU's. Throws `Error` if the index is damaged.
    std::optional<Bundle> own_bundle() const {
        return is_bundle(blob_) ? std::optional(Bundle::read(blob_)) : std::nullopt;
    }
    /// The seal, if the file is an NPUW blob that OpenNPU wrote. Throws `Error` if the seal is damaged.
    std::optional<NpuwSeal> seal() const;
    /// "OpenNPU", "NPUW", "HETERO" or "EPContext" for a file that holds blobs, and otherwise null.
    /// Throws `Error` for a damaged ONNX model.
    const char* bundle_kind() const;
    /// The blob, or the members of a bundle: at least one. They must not outlive this object.
    /// Throws `Error` if it is no blob, or a damaged one.
    std::vector<Blob> read() const;

    /// The IR that an EPContext model holds in place of blobs, or beside them. These four throw `Error` for an ONNX
    /// model that is damaged, or whose files are.
    const std::vector<WrappedIr>& wrapped_models() const { return contexts().models; }
    /// Whether it is an EPContext model that holds nothing but IR, and so has no blob to `read`.
    bool is_uncompiled() const { return !contexts().models.empty() && contexts().compiled.empty(); }
    void require_compiled() const;
    /// The JSON of an EPContext model's `ep_compatibility_info`. Empty if there is none.
    std::string_view compatibility_info() const;

private:
    /// What the nodes of an EPContext model hold.
    struct Contexts {
        std::vector<Source> compiled;
        std::vector<WrappedIr> models;
    };

    /// Opens them on the first call. Any other kind of file has none.
    const Contexts& contexts() const;
    std::vector<Source> sources() const;

    std::filesystem::path path_;
    std::ifstream stream_;
    /// The files that an EPContext model names.
    mutable std::list<std::ifstream> others_;
    mutable std::optional<Contexts> contexts_;
    /// The whole file, mapped, if it starts like an ONNX model.
    SharedBytes onnx_model_;
    Source blob_;
    std::uint64_t size_;
};

/// The fingerprint that a file's model has: its seal's, or that of the first of its `blobs` that has one. 0 for a
/// HETERO or EPContext file of several parts, which are different models.
std::uint64_t fingerprint_in(const BlobFile& file, const std::vector<Blob>& blobs);

}  // namespace opennpu
