#pragma once

#include <functional>
#include <list>

#include "core/blob/bundle.hpp"
#include "front/inspecting/blob_file.hpp"

namespace opennpu {

/// Collects what a bundle is to hold. Each call throws `Error` for what cannot be part of it.
class BundleBuilder {
public:
    using Cipher = std::function<std::string(const std::string& plain)>;

    /// A blob, a cache entry, or all that another bundle holds.
    void add_file(const std::filesystem::path& path);
    /// A blob that was compiled from the portable model, if there is to be one. `name` is for errors.
    void add_blob(std::string bytes, const std::string& name);
    /// After the blobs: it records the options that they have in common.
    void set_portable(std::string xml, std::string weights);
    /// Encrypts the payload of each member, and the model.
    void encrypt(const Cipher& cipher);
    void write(const std::filesystem::path& path);

    const Bundle& index() const { return bundle_; }
    const std::vector<Blob>& blobs() const { return blobs_; }

private:
    void add(Blob blob, const std::string& name, bool is_from_portable);
    Source keep(std::string bytes) { return Source(as_bytes(kept_.emplace_back(std::move(bytes)))); }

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
