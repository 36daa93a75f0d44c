// Makes bundles, and takes them apart. docs/formats.md has the format.
#pragma once

#include <functional>
#include <list>

#include "formats/bundle.hpp"
#include "os/output_files.hpp"
#include "tools/blobs/blob_file.hpp"

namespace opennpu {

/// Collects what a bundle is to hold. Each call throws `Error` for what cannot be part of it. Added files stay open,
/// and are copied by `write`. Not thread-safe.
class BundleBuilder {
public:
    using Cipher = std::function<std::string(const std::string& plain)>;

    /// With `assumes_same_model`, a file that has no fingerprint may join others.
    explicit BundleBuilder(bool assumes_same_model = false) : assumes_same_model_(assumes_same_model) {}

    /// Adds a blob, a cache entry, or all that another bundle holds.
    void add_file(const std::filesystem::path& path);
    /// Adds a blob that was compiled from the portable model, if there is to be one. It may bring a new shape. `name`
    /// appears in errors.
    void add_compiled(const std::filesystem::path& path, const std::string& name);
    /// Call it after adding the blobs, since it records the options that they have in common, besides `cure_options`.
    /// `xmls` has one for each shape, in the order in which the blobs brought them.
    void set_portable(const std::vector<std::string>& xmls, const std::filesystem::path& weights,
                      OptionTexts cure_options);
    /// Encrypts the payload of each member, and the model.
    void encrypt(const Cipher& cipher);
    /// Call one of these last. They close the added files. The second returns the result of `OutputFiles::add`.
    void write(const std::filesystem::path& path);
    std::filesystem::path write(const std::filesystem::path& path, OutputFiles& files);

    const Bundle& index() const { return bundle_; }
    const std::vector<Blob>& blobs() const { return blobs_; }

private:
    /// The ports that some members share.
    struct Shape {
        std::string ports;
        std::vector<Port> inputs;
        std::string first_name;
        /// It comes from a compile, or from a bundle of several shapes. Any other blob may not bring a second shape,
        /// since that is mostly a mistake, and the bundle would no longer load without OPENNPU_SHAPE.
        bool is_meant = false;
    };

    /// Returns the place of the blob's shape.
    std::size_t add(Blob blob, const std::string& name, bool is_from_portable, bool means_its_shape);
    void require_meant_shapes() const;
    /// Call it once for each file. The members of a bundle were already compared when that bundle was made.
    void require_same_model(std::uint64_t fingerprint, const std::string& name);
    Source keep(std::string bytes) { return Source(as_bytes(kept_.emplace_back(std::move(bytes)))); }

    bool assumes_same_model_;
    /// The model's fingerprint, and the first file that had it. While it is 0, the name is that of the first file.
    std::uint64_t fingerprint_ = 0;
    std::string first_name_;
    std::list<BlobFile> files_;
    std::ifstream weights_file_;
    std::list<std::string> kept_;
    Bundle bundle_;
    std::vector<Blob> blobs_;
    std::vector<Shape> shapes_;
    /// Each member's payload and trailer, in the order that `Bundle::write` takes.
    std::vector<Source> member_parts_;
    /// The portable model's XML by the place of its shape, and its weights.
    std::map<std::size_t, Source> portable_xmls_;
    Source portable_weights_{Bytes()};
};

/// Writes a member as the blob that it was, or for "portable" the model's .xml. If that needs the portable model's
/// weights, they go beside it as a .bin, whose path is returned. `shape` says which portable model is meant, as
/// OPENNPU_SHAPE does. Throws `Error`.
std::optional<std::filesystem::path> extract_member(const std::filesystem::path& bundle, const std::string& member,
                                                    const std::string& shape, const std::filesystem::path& output);

}  // namespace opennpu
