// The seal that we append to a blob of Intel's NPUW, whose own format has no checksum and does not record which weights
// it needs. NPUW's reader stops before the seal. docs/formats.md has the bytes.
#pragma once

#include <optional>

#include "formats/identity.hpp"
#include "formats/source.hpp"

namespace opennpu {

inline constexpr std::string_view kSealMagic = "OpenNPUs";

struct NpuwSeal {
    static constexpr std::uint32_t kVersion = 1;

    /// The body is all that comes before the seal: NPUW's blob, or its ciphertext.
    std::uint64_t body_size = 0;
    std::uint64_t body_checksum = 0;
    bool encrypted = false;
    /// Its `weights` cover all that the model's file has.
    ModelIdentity identity;

    /// Nothing for a blob that was written without one. Throws `Error` if the seal is damaged, or was cut off.
    static std::optional<NpuwSeal> read(const Source& blob);
    /// The bytes to append to the body.
    std::string bytes() const;
    Source body_in(const Source& blob) const { return blob.slice(0, body_size); }
    /// Reads the whole body. Throws `Error` if it is damaged.
    void verify(const Source& blob) const;
};

}  // namespace opennpu
