// The processors that have an NPU. Several may share one design, which formats/architectures.hpp describes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/version.hpp"
#include "formats/architectures.hpp"

namespace opennpu {

/// The value of NPU_PLATFORM that names no architecture.
inline constexpr std::string_view kAutoDetect = "AUTO_DETECT";

/// One processor's NPU. docs/profiles.md says which figures are assumed.
struct Platform {
    /// The name of its built-in profile; empty if too little is known for one.
    std::string_view profile;
    /// As in DEVICE_ARCHITECTURE and NPU_PLATFORM.
    std::string_view architecture;
    std::uint32_t pci_id;
    std::uint32_t stepping;
    std::uint32_t tiles;
    std::uint32_t operations_per_cycle;
    std::uint32_t clock_mhz;
    /// The first Linux driver release that knows it.
    Version first_driver;
};

inline constexpr std::array<Platform, 6> kPlatforms{{
    {"meteor-lake", "3720", 0x7d1d, 4, 2, 4096, 1400, {1, 1}},
    {"arrow-lake", "3720", 0xad1d, 1, 2, 4096, 1600, {1, 1}},
    {"lunar-lake", "4000", 0x643e, 4, 6, 4096, 1900, {1, 5}},
    {"panther-lake", "5010", 0xb03e, 4, 3, 8192, 2050, {1, 28}},
    {"wildcat-lake", "5020", 0xfd3e, 1, 1, 8192, 2050, {1, 32}},
    {"", "6010", 0xd71d, 1, 4, 8192, 2050, {}},
}};

/// The architecture of the device with this PCI id, or `kAutoDetect` if we do not know the device.
constexpr std::string_view architecture_of(std::uint32_t pci_id) {
    const auto* found = std::ranges::find(kPlatforms, pci_id, &Platform::pci_id);
    return found != kPlatforms.end() ? found->architecture : kAutoDetect;
}

/// What a user wrote for a platform, in capitals and without "NPU", "VPU" or "NPU." in front.
std::string platform_named(std::string_view written);

/// The known architectures for a message: "3720, 4000, ...".
std::string architecture_list();

}  // namespace opennpu
