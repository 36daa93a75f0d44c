#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/version.hpp"

namespace opennpu {

inline constexpr std::string_view kAutoDetect = "AUTO_DETECT";

/// One generation of NPU. docs/profiles.md says which figures are assumed.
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
    /// The newest that a current driver loads, and what a current compiler writes.
    Version loader_elf, loader_mapped_inference, compiler_elf, compiler_mapped_inference;
};

inline constexpr std::array<Platform, 6> kPlatforms{{
    {"meteor-lake", "3720", 0x7d1d, 4, 2, 4096, 1400, {1, 1}, {1, 3, 6}, {7, 0, 0}, {1, 2, 0}, {7, 0, 4}},
    {"arrow-lake", "3720", 0xad1d, 1, 2, 4096, 1600, {1, 5}, {1, 3, 6}, {7, 0, 0}, {1, 2, 0}, {7, 0, 4}},
    {"lunar-lake", "4000", 0x643e, 4, 6, 4096, 1900, {1, 5}, {1, 3, 0}, {11, 13, 0}, {1, 2, 2}, {11, 13, 0}},
    {"panther-lake", "5010", 0xb03e, 4, 3, 8192, 2050, {1, 28}, {2, 2, 0}, {11, 13, 0}, {2, 0, 0}, {11, 13, 0}},
    {"wildcat-lake", "5020", 0xfd3e, 1, 1, 8192, 2050, {1, 32}, {2, 2, 0}, {11, 13, 0}, {2, 2, 0}, {11, 13, 0}},
    {"", "6010", 0xd71d, 1, 1, 8192, 2050, {}, {2, 2, 0}, {11, 13, 0}, {2, 2, 0}, {11, 13, 0}},
}};

/// `kAutoDetect` for a device that we do not know.
constexpr std::string_view architecture_of(std::uint32_t pci_id) {
    for (const Platform& platform : kPlatforms) {
        if (platform.pci_id == pci_id) {
            return platform.architecture;
        }
    }
    return kAutoDetect;
}

/// Accepts the prefixes "NPU" and "VPU". Null if there is no such architecture.
constexpr const Platform* find_platform(std::string_view architecture) {
    if (architecture.starts_with("NPU") || architecture.starts_with("VPU")) {
        architecture.remove_prefix(3);
    }
    for (const Platform& platform : kPlatforms) {
        if (platform.architecture == architecture) {
            return &platform;
        }
    }
    return nullptr;
}

/// "3720, 4000, ...".
std::string architecture_list();

}  // namespace opennpu
