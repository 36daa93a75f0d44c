// A bundle is one file with blobs for several machines, and perhaps the model itself. docs/formats.md has the bytes.
// The structs here are its index: they say where the parts lie, and hold none of them.
#pragma once

#include "formats/port.hpp"
#include "formats/requirements.hpp"
#include "formats/source.hpp"

namespace opennpu {

inline constexpr std::string_view kBundleMagic = "OpenNPUb";
inline constexpr std::size_t kMostBundleMembers = 256;
/// The value of OPENNPU_BUNDLE_MEMBER that stands for compiling the portable model.
inline constexpr const char* kPortableMember = "portable";

inline bool is_bundle(const Source& file) { return file.starts_with(kBundleMagic); }

/// A range of the bundle's file, with the checksum of its bytes.
struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t checksum = 0;

    Source in(const Source& file) const { return file.slice(offset, size); }
    /// Throws `Error` unless `actual` is the recorded checksum.
    void require(std::uint64_t actual) const;
    /// Reads the bytes. Throws `Error` if they are damaged.
    std::string read(const Source& file) const;
};

/// One whole blob in a bundle.
struct BundleMember {
    std::string requirements;
    /// The blob is weightless, and its offsets refer to the portable model's weights.
    bool takes_portable_weights = false;
    /// The place in `Bundle::shapes`, or 0 if that is empty.
    std::size_t shape = 0;
    Extent payload;
    /// All that follows the payload.
    Extent trailer;
    /// The descriptor in `requirements`. `Bundle::read` parses it, and it is not stored again.
    Descriptor needs;

    Source in(const Source& file) const { return file.slice(payload.offset, payload.size + trailer.size); }
};

/// The model as OpenVINO IR, to be compiled on a machine that no member fits.
struct PortableModel {
    /// The options to compile it with.
    OptionTexts options;
    /// Each XML and the weights are encrypted by themselves, unless they are empty.
    bool encrypted = false;
    /// One for each of the bundle's shapes. They share the weights.
    std::vector<Extent> xmls;
    Extent weights;

    std::uint64_t size() const;
};

struct Bundle {
    static constexpr std::uint32_t kVersion = 2;

    /// The inputs for each shape. Empty if there is just one: such a bundle is written as version 1, which the loaders
    /// that users have copied read too.
    std::vector<std::vector<Port>> shapes;
    std::vector<BundleMember> members;
    std::optional<PortableModel> portable;

    std::size_t shape_count() const { return std::max<std::size_t>(shapes.size(), 1); }
    /// The shape that a value of OPENNPU_SHAPE names. A bundle of one shape does not record it, and so gives 0 for any
    /// value. Throws `Error`.
    std::size_t shape_named(std::string_view wanted) const;

    /// Reads and verifies the index alone. Throws `Error`.
    static Bundle read(const Source& file);
    /// Reads every part. Throws `Error` if one is damaged.
    void verify(const Source& file) const;
    /// Writes the bundle, and fills in its extents. `parts` has the bytes of each: the payload and the trailer of each
    /// member, and then each XML and the weights. Throws `Error` if a limit is passed.
    void write(std::ostream& out, const std::vector<Source>& parts);
};

}  // namespace opennpu
