#pragma once

#include "core/blob/container.hpp"
#include "core/blob/payload.hpp"

namespace opennpu {

/// What describes one exported blob, or a bare payload.
struct Blob {
    /// Reads the few parts that describe it. Throws `Error` if it is no blob, or a damaged one.
    static Blob read(const Source& bytes, bool may_be_bare);
    /// Reads it all. False if it has no checksum; throws `Error` if the checksum does not match.
    bool verify() const;

    Source bytes;
    /// Nothing for a bare payload.
    std::optional<Container> container;
    PayloadKind payload = PayloadKind::Unknown;
    std::uint64_t payload_size = 0;
    /// From the metadata, or else from the payload. Empty if neither has one.
    std::string descriptor;
    /// From our block, or else as much as the payload tells.
    ModelSummary model;
};

}  // namespace opennpu
