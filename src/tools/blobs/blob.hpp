// What can be learnt of one blob without a device or OpenVINO.
#pragma once

#include "formats/container.hpp"
#include "formats/payload.hpp"

namespace opennpu {

/// How closely the user wants a file examined.
struct Scrutiny {
    /// Read all of a file, and compare its checksums.
    bool verify = false;
    /// Accept a payload without metadata. Only the user can tell a raw export from a blob that was cut short.
    bool expects_raw = false;
};

inline constexpr const char* kRawNote =
    "it is raw, or cut short. If it was exported raw, an import needs NPU_IMPORT_RAW_BLOB=YES.";

/// An exported blob or a bare payload. It does not own its `bytes`, whose file or memory must outlive it.
struct Blob {
    /// Reads only the parts that describe the blob. Throws `Error` if the bytes are no blob, or a damaged one.
    static Blob read(const Source& bytes, bool may_be_bare);
    /// Reads the whole payload if it has a checksum, and throws `Error` if that does not match.
    void verify() const;
    /// Throws `Error` if the user asks to verify a payload without metadata, and does not expect a raw one.
    void require_whole(Scrutiny scrutiny) const;

    /// Says in sentences what an import needs apart from a machine that fits.
    std::vector<std::string> notes(Scrutiny scrutiny) const;

    /// Returns the block that OpenNPU adds to the metadata, or null for a blob of another plugin or a bare payload.
    const Provenance* provenance() const {
        return container && container->provenance ? &*container->provenance : nullptr;
    }
    /// Returns the model's fingerprint, or 0 if the blob has none.
    std::uint64_t fingerprint() const { return provenance() != nullptr ? provenance()->identity.fingerprint : 0; }
    /// Returns the least device memory that it needs: its graphs, the weights that they make, and one request's
    /// tensors.
    std::uint64_t least_memory() const;

    Source bytes;
    /// A bare payload has no container.
    std::optional<Container> container;
    PayloadKind payload = PayloadKind::Unknown;
    std::uint64_t payload_size = 0;
    /// The descriptor comes from the metadata, or else from the payload. It is empty if neither has one.
    std::string descriptor;
    /// The summary comes from the provenance. Without one, it holds as much as the payload tells.
    ModelSummary model;
    std::vector<Port> states;
    std::optional<double> estimate_ms;
    /// The size of the weights that a weightless blob's init graphs make. It is 0 if the payload cannot be read.
    std::uint64_t made_weights_size = 0;
    bool is_weightless = false;
    /// The blob is in a bundle whose portable model holds its weights.
    bool has_weights_beside_it = false;
    bool is_host_executed = false;
};

}  // namespace opennpu
