// What the virtual compiler writes: a head, and then the model's IR. docs/formats.md has the bytes.
#pragma once

#include "formats/finding.hpp"
#include "formats/port.hpp"
#include "formats/source.hpp"

namespace opennpu {

inline constexpr std::string_view kVirtualMagic = "OpenNPUv";

/// What a compiler found in a model, stored so that the virtual driver can apply its own profile without reading the
/// IR.
struct Review {
    static constexpr std::size_t kMostFindings = 1024;
    /// The name of the first node of each type of operation.
    using Types = std::map<std::string, std::string>;

    /// Who looked: "Intel" for Intel's compiler, or else the release of OpenNPU. Empty before version 3, and in an init
    /// graph.
    std::string judge;
    std::vector<Finding> findings;
    Types types;

    bool operator==(const Review&) const = default;
};

/// The head of a virtual payload.
struct VirtualPayload {
    static constexpr std::uint32_t kVersion = 3;

    std::string descriptor;
    /// Its ports are the graph's arguments, states and shapes included.
    ModelSummary model;
    /// The time of one inference as Intel's compiler estimates it, if that compiler was asked.
    std::optional<double> estimate_ms;
    Review review;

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
    /// Records the sizes and checksums of the IR, and returns the bytes that go in front of `xml`. The caller appends
    /// `xml`, zeros up to `weights_offset`, and `weights`.
    std::string head(Bytes xml, Bytes weights);
};

}  // namespace opennpu
