// The text of RUNTIME_REQUIREMENTS, and the compiler's descriptor inside it. docs/formats.md has the grammar. Intel's
// plugin writes and reads the text in src/plugins/intel_npu/src/plugin/src/metadata.cpp of openvinotoolkit/openvino.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/version.hpp"
#include "formats/metadata.hpp"

namespace opennpu {

inline constexpr std::size_t kDeepestRequirements = 32;

/// What a payload needs of a machine: `compiler=8.3;npu=4000;t=6;elf=1.2.2;mi=11.13.0`.
struct Descriptor {
    std::optional<Version> compiler;
    std::string platform;
    std::optional<std::uint32_t> tiles;
    std::optional<Version> elf;
    std::optional<Version> mapped_inference;
    bool is_virtual = false;
    /// The keys that we do not know and that are not in an optional `{}` group. A loader refuses them.
    std::vector<std::string> unknown_keys;

    /// Ends a descriptor that we made from a payload's sections. Being optional, it changes no verdict.
    static constexpr std::string_view kRebuiltMark = ";{rebuilt=1}";

    /// Throws `Error` if the text is malformed, or names no platform.
    static Descriptor parse(std::string_view text);
    std::string text() const;
    bool operator==(const Descriptor&) const = default;
};

/// What a whole blob needs: `meta=2.6;ov=2026.4.0;desc=[...]`.
struct Requirements {
    Version metadata = kWrittenMetadata;
    Version openvino;
    bool needs_weights = false;
    /// As in `Metadata`.
    std::int64_t batch = 0;
    /// Empty if there is none.
    std::string descriptor;

    /// White space around the text does not count. Throws `Error`.
    static Requirements parse(std::string_view text);
    /// The requirements of a blob with that metadata.
    static Requirements of(const Metadata& blob, std::string descriptor, Version openvino);
    std::string text() const;
    bool operator==(const Requirements&) const = default;
};

}  // namespace opennpu
