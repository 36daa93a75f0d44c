#include "base/version.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"

namespace opennpu {

std::optional<Version> Version::parse(std::string_view text, std::size_t parts) {
    std::array<std::uint16_t, 3> numbers{};
    for (std::size_t index = 0; index < parts; ++index) {
        const std::size_t end = index + 1 < parts ? text.find('.') : text.size();
        const auto number = parse_integer<std::uint16_t>(text.substr(0, end));
        if (!number || end == std::string_view::npos) {
            return std::nullopt;
        }
        numbers.at(index) = *number;
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return Version{numbers[0], numbers[1], numbers[2]};
}

std::string Version::short_text() const { return fmt::format("{}.{}", major, minor); }

std::string Version::text() const { return fmt::format("{}.{}.{}", major, minor, patch); }

const char* opennpu_version() { return OPENNPU_VERSION; }

}  // namespace opennpu
