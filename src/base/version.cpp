#include "base/version.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"

namespace opennpu {

std::optional<Version> Version::parse(std::string_view text, std::size_t parts) {
    std::array<std::uint16_t, 3> numbers{};
    const auto pieces = split(text, '.');
    if (pieces.size() != parts) {
        return std::nullopt;
    }
    for (std::size_t index = 0; index < parts; ++index) {
        const auto number = parse_integer<std::uint16_t>(pieces[index]);
        if (!number) {
            return std::nullopt;
        }
        numbers.at(index) = *number;
    }
    return Version{numbers[0], numbers[1], numbers[2]};
}

std::string Version::short_text() const { return fmt::format("{}.{}", major, minor); }

std::string Version::text() const { return fmt::format("{}.{}.{}", major, minor, patch); }

const char* opennpu_version() { return OPENNPU_VERSION; }

Version openvino_version() { return {OPENNPU_OPENVINO_VERSION}; }

const char* openvino_soname() { return OPENNPU_OPENVINO_SONAME; }

}  // namespace opennpu
