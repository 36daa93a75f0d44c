#pragma once

#include <functional>
#include <list>

#include "formats/bundle.hpp"
#include "tools/blobs/blob_file.hpp"

namespace opennpu {

/// Collects what a bundle is to hold. Each call throws `Error` for what cannot be part of it.
class BundleBuilder {
public:
    using Cipher = std::function<std::string(const std::string& plain)>;

    /// With `assumes_same_model`, a file that has no fingerprint may join others.
    explicit BundleBuilder(bool assumes_same_model = false) : assumes_same_model_(assumes_same_model) {}

    /// A blob, a cache entry, or all that another bundle holds.
    void add_file(const std::filesystem::path& path);
    /// A blob that was compiled from the portable model, if there is to be one. That may be a rearranged form of the
    /// user's model, so the blob is given the `fingerprint` of the latter. `name` is for errors.
    void add_blob(std::string bytes, std::uint64_t fingerprint, const std::string& name);
    /// After the blobs: it records the options that they have in common.
    void set_portable(std::string xml, std::string weights);
    /// Encrypts the payload of each member, and the model.
    void encrypt(const Cipher& cipher);
    void write(const std::filesystem::path& path);

    const Bundle& index() const { return bundle_; }
    const std::vector<Blob>& blobs() const { return blobs_; }

private:
    void add(Blob blob, const std::string& name, bool is_from_portable);
    /// Call it once for each file. The members of a bundle were compared when that was made.
    void require_same_model(std::uint64_t fingerprint, const std::string& name);
    Source keep(std::string bytes) { return Source(as_bytes(kept_.emplace_back(std::move(bytes)))); }

    bool assumes_same_model_;
    /// The model's, and the first file that had it or had none.
    std::uint64_t fingerprint_ = 0;
    std::string first_name_;
    std::list<BlobFile> files_;
    std::list<std::string> kept_;
    Bundle bundle_;
    std::vector<Blob> blobs_;
    /// As `Bundle::write` takes them.
    std::vector<Source> member_parts_;
    std::vector<Source> model_parts_;
};

/// Writes a member as the blob that it was, or for "portable" the model's .xml. The portable model's weights go
/// beside either as a .bin, if it needs them; it returns that file. Throws `Error`.
std::optional<std::filesystem::path> extract_member(const std::filesystem::path& bundle, const std::string& member,
                                                    const std::filesystem::path& output);

}  // namespace opennpu
