// The designs of NPU, and what differs between them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

#include "base/version.hpp"

namespace opennpu {

/// One design of NPU, which is what a blob is compiled for. docs/profiles.md says which figures are assumed.
struct Architecture {
    /// As in DEVICE_ARCHITECTURE and NPU_PLATFORM.
    std::string_view name;
    /// The number that stands for it in a blob's platform section.
    std::uint64_t elf_code;
    std::uint32_t timer_hertz;
    /// The tiles that Intel's compiler takes by default, for throughput, and at most.
    std::uint32_t usual_tiles, throughput_tiles, most_tiles;
    /// The versions that a current compiler writes into a blob. The last replaces the second under NPU_TURBO.
    Version elf, mapped_inference, turbo_mapped_inference;
    std::uint32_t throughput_requests;
    /// Intel's compiler library is not the default for such an NPU, and its driver cannot use the application's memory.
    bool is_first_generation = false;
    /// The largest constant that a weightless blob may leave outside. With a larger one beside others in an init graph,
    /// compilers 8.4 and 8.5 never finish; its f16 form then passes 16 MiB.
    std::uint64_t most_elements_outside = std::numeric_limits<std::uint64_t>::max();
};

inline constexpr std::array kArchitectures = std::to_array<Architecture>({
    {"3720", 3, 38'400'000, 2, 2, 2, {1, 2, 0}, {7, 0, 4}, {7, 0, 4}, 4, /*is_first_generation=*/true, (1U << 23U) - 1},
    {"4000", 4, 19'200'000, 4, 2, 6, {1, 2, 2}, {11, 4, 10}, {11, 10, 0}, 8},
    {"5010", 5, 19'200'000, 3, 1, 3, {2, 0, 0}, {11, 13, 0}, {11, 13, 0}, 8},
    {"5020", 5020, 19'200'000, 1, 1, 1, {2, 2, 0}, {11, 13, 0}, {11, 13, 0}, 8},
    {"6010", 6010, 19'200'000, 3, 1, 4, {2, 4, 0}, {11, 13, 3}, {11, 13, 3}, 8},
});

/// Null if no architecture has this name.
constexpr const Architecture* find_architecture(std::string_view name) {
    const auto* found = std::ranges::find(kArchitectures, name, &Architecture::name);
    return found != kArchitectures.end() ? found : nullptr;
}

/// An architecture that we do not know is taken to be like the newest.
constexpr const Architecture& architecture_like(std::string_view name) {
    return find_architecture(name) != nullptr ? *find_architecture(name) : kArchitectures.back();
}

/// Whether Intel's compiler library is the default for an architecture. For one that we do not know it is not, since
/// the library cannot know a device that is newer than itself.
constexpr bool suits_plugin_compiler(std::string_view name) {
    return find_architecture(name) != nullptr && !find_architecture(name)->is_first_generation;
}

}  // namespace opennpu
