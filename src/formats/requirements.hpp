// The text of RUNTIME_REQUIREMENTS, and the compiler's descriptor inside it. See docs/formats.md.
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
    /// Keys outside `{}` that we do not know. A loader refuses them.
    std::vector<std::string> unknown_keys;

    /// Ends a descriptor that we made from a payload's sections. Being optional, it changes no verdict.
    static constexpr std::string_view kRebuiltMark = ";{rebuilt=1}";

    /// Throws `Error`.
    static Descriptor parse(std::string_view text);
    std::string text() const;
    bool operator==(const Descriptor&) const = default;
};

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
    /// Those of a blob with that metadata.
    static Requirements of(const Metadata& blob, std::string descriptor, Version openvino);
    std::string text() const;
    bool operator==(const Requirements&) const = default;
};

}  // namespace opennpu
