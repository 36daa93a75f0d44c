// The text of RUNTIME_REQUIREMENTS, and the compiler's descriptor inside it. See docs/formats.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/version.hpp"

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

    /// Throws `Error`.
    static Descriptor parse(std::string_view text);
    std::string text() const;
    bool operator==(const Descriptor&) const = default;
};

/// The descriptor in a requirements string; empty if it has none. Throws `Error` if the string is malformed.
std::string descriptor_in(std::string_view requirements);

/// `batch` is that of `Metadata`.
std::string requirements_text(std::string_view descriptor, std::int64_t batch, Version openvino);

}  // namespace opennpu
