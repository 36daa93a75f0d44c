#include "base/version.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"

namespace opennpu {

std::optional<Version> Version::parse(std::string_view text, std::size_t parts) {
    const std::vector<std::string_view> pieces = split(text, '.');
    std::array<std::uint16_t, 3> numbers{};
    for (std::size_t index = 0; index < parts; ++index) {
        const auto number = pieces.size() == parts ? parse_integer<std::uint16_t>(pieces[index]) : std::nullopt;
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

}  // namespace opennpu
