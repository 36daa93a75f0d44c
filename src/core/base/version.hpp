#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opennpu {

struct Version {
    std::uint16_t major = 0;
    std::uint16_t minor = 0;
    std::uint16_t patch = 0;

    /// Level Zero and the blob format pack a version as `major << 16 | minor`.
    static constexpr Version unpack(std::uint32_t packed) {
        return {static_cast<std::uint16_t>(packed >> 16U), static_cast<std::uint16_t>(packed)};
    }
    constexpr std::uint32_t packed() const { return static_cast<std::uint32_t>(major) << 16U | minor; }

    /// Reads exactly `parts` numbers joined by dots.
    static std::optional<Version> parse(std::string_view text, std::size_t parts);
    std::string short_text() const;
    std::string text() const;

    constexpr explicit operator bool() const { return major != 0 || minor != 0 || patch != 0; }
    auto operator<=>(const Version&) const = default;  // NOLINT: Clang 14 finds fault with what it generates.
};

/// This build of OpenNPU, and the OpenVINO release that it was built for.
const char* opennpu_version();
Version openvino_version();
/// "libopenvino.so.2641".
const char* openvino_soname();

}  // namespace opennpu
