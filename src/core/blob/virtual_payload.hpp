#pragma once

#include "core/blob/port.hpp"
#include "core/blob/source.hpp"

namespace opennpu {

inline constexpr std::string_view kVirtualMagic = "OpenNPUv";

/// The head of what the virtual compiler writes. The model's IR follows it. See docs/formats.md.
struct VirtualPayload {
    static constexpr std::uint32_t kVersion = 2;

    std::string descriptor;
    /// Its ports are the graph's arguments, states and shapes included.
    ModelSummary model;
    /// Intel's compiler's, if it was asked. Only a payload with one has version 2.
    std::optional<double> estimate_ms;

    // Set by `read` and by `head`.
    std::uint64_t xml_offset = 0;
    std::uint64_t xml_size = 0;
    std::uint64_t weights_size = 0;
    std::uint64_t xml_checksum = 0;
    std::uint64_t weights_checksum = 0;

    std::uint64_t weights_offset() const { return round_up(xml_offset + xml_size, 64); }
    std::uint64_t size() const { return weights_offset() + weights_size; }

    /// Reads and verifies the head alone. Throws `Error`.
    static VirtualPayload read(const Source& payload);
    /// Throws `Error` if the IR is not what the compiler wrote.
    void verify_body(const Source& payload) const;
    /// The bytes in front of `xml`.
    std::string head(Bytes xml, Bytes weights);
};

}  // namespace opennpu
