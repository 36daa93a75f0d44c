// One file with blobs for several machines, and perhaps the model itself. See docs/formats.md.
#pragma once

#include "formats/port.hpp"
#include "formats/requirements.hpp"
#include "formats/source.hpp"

namespace opennpu {

inline constexpr std::string_view kBundleMagic = "OpenNPUb";
inline constexpr std::size_t kMostBundleMembers = 256;
/// What OPENNPU_BUNDLE_MEMBER says where the model itself is compiled.
inline constexpr const char* kPortableMember = "portable";

inline bool is_bundle(const Source& file) { return file.starts_with(kBundleMagic); }

/// A range of the file.
struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t checksum = 0;

    Source in(const Source& file) const { return file.slice(offset, size); }
    /// Throws `Error` unless that is its checksum.
    void require(std::uint64_t actual) const;
    /// Reads it, and verifies it.
    std::string read(const Source& file) const;
};

/// A whole blob.
struct BundleMember {
    std::string requirements;
    /// It is weightless, and its offsets are in the portable model's weights.
    bool takes_portable_weights = false;
    Extent payload;
    /// All that follows the payload.
    Extent trailer;
    /// From `requirements`.
    Descriptor needs;

    Source in(const Source& file) const { return file.slice(payload.offset, payload.size + trailer.size); }
};

/// The model as OpenVINO IR.
struct PortableModel {
    /// For its compile.
    OptionTexts options;
    /// Each half by itself, unless it is empty.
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
    /// Takes the bytes of each extent, which it fills in: each member's payload and trailer, then the XML and weights.
    void write(std::ostream& out, const std::vector<Source>& parts);
};

}  // namespace opennpu
