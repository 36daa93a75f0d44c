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
    /// The XML and the weights are each encrypted by themselves, unless they are empty.
    bool encrypted = false;
    Extent xml;
    Extent weights;
};

struct Bundle {
    static constexpr std::uint32_t kVersion = 1;

    std::vector<BundleMember> members;
    std::optional<PortableModel> portable;

    /// Reads and verifies the index alone. Throws `Error`.
    static Bundle read(const Source& file);
    /// Reads every part. Throws `Error` if one is damaged.
    void verify(const Source& file) const;
    /// Writes the bundle, and fills in its extents. `parts` has the bytes of each: the payload and the trailer of each
    /// member, and then the XML and the weights. Throws `Error` if a limit is passed.
    void write(std::ostream& out, const std::vector<Source>& parts);
};

}  // namespace opennpu
