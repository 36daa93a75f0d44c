#pragma once

#include "formats/container.hpp"
#include "formats/payload.hpp"

namespace opennpu {

struct Scrutiny {
    /// Read all of a file, and compare its checksums.
    bool verify = false;
    /// A payload without metadata is meant to be so. Nothing in it tells it from a blob that was cut short.
    bool expects_raw = false;
};

inline constexpr const char* kRawNote =
    "it is raw, or cut short. If it was exported raw, an import needs NPU_IMPORT_RAW_BLOB=YES.";

/// What describes one exported blob, or a bare payload.
struct Blob {
    /// Reads the few parts that describe it. Throws `Error` if it is no blob, or a damaged one.
    static Blob read(const Source& bytes, bool may_be_bare);
    /// Reads it all. False if it has no checksum; throws `Error` if the checksum does not match.
    bool verify() const;
    /// Throws `Error` if it is to be verified, and may have been cut short.
    void require_whole(Scrutiny scrutiny) const;

    /// What an import needs beside a machine that fits, in sentences.
    std::vector<std::string> notes(Scrutiny scrutiny) const;

    /// 0 if it has none.
    std::uint64_t fingerprint() const {
        return container && container->provenance ? container->provenance->identity.fingerprint : 0;
    }
    /// The least device memory that it runs in: its graphs, the weights that they make, and one request's tensors.
    std::uint64_t least_memory() const;

    Source bytes;
    /// Nothing for a bare payload.
    std::optional<Container> container;
    PayloadKind payload = PayloadKind::Unknown;
    std::uint64_t payload_size = 0;
    /// From the metadata, or else from the payload. Empty if neither has one.
    std::string descriptor;
    /// From our block, or else as much as the payload tells.
    ModelSummary model;
    std::vector<Port> states;
    std::optional<double> estimate_ms;
    /// What the init graphs of a weightless blob make, if the payload can be read.
    std::uint64_t made_weights_size = 0;
    bool is_weightless = false;
    /// In a bundle whose portable model has them.
    bool has_weights_beside_it = false;
    bool is_host_executed = false;
};

}  // namespace opennpu
