#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opennpu {

/// The version of a driver, a compiler, a format or OpenVINO. All zeros stands for "unknown", and converts to false.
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
    /// Reads the start of an OpenVINO build number, such as "2026.5.1-23908-...". Other text gives zeros.
    static Version of_build(std::string_view build) {
        return parse(build.substr(0, build.find('-')), 3).value_or(Version());
    }

    /// `short_text` leaves out the patch number.
    std::string short_text() const;
    std::string text() const;

    constexpr explicit operator bool() const { return major != 0 || minor != 0 || patch != 0; }
    auto operator<=>(const Version&) const = default;  // NOLINT: Clang 14 finds fault with what it generates.
};

/// The version of this build of OpenNPU.
const char* opennpu_version();

}  // namespace opennpu
