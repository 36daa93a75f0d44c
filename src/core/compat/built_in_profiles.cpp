#include "core/compat/built_in_profiles.hpp"

#include <fmt/format.h>

#include <chrono>

#include "core/abi/npu_extensions.hpp"
#include "core/base/text.hpp"
#include "core/compat/platforms.hpp"

namespace opennpu {
namespace {

struct DriverRelease {
    Version release;
    int year;
    unsigned month;
    Version api, graph, compiler;
    /// On platform 4000 and later. On 3720 it has always been 7.0.
    Version mapped_inference;
    Version elf_3720, elf_4000;
};

// Read from the sources of Intel's Linux driver. docs/profiles.md says which figures are assumed.
constexpr std::array<DriverRelease, 20> kReleases{{
    {{1, 1, 0}, 2023, 11, {1, 3}, {1, 5}, {5, 0}, {}, {1, 0, 0}, {}},
    {{1, 2, 0}, 2024, 3, {1, 3}, {1, 5}, {5, 2}, {}, {1, 0, 0}, {}},
    {{1, 5, 0}, 2024, 6, {1, 9}, {1, 6}, {5, 5}, {11, 4}, {1, 2, 0}, {1, 2, 0}},
    {{1, 5, 1}, 2024, 7, {1, 9}, {1, 6}, {5, 5}, {11, 4}, {1, 2, 0}, {1, 2, 0}},
    {{1, 6, 0}, 2024, 8, {1, 9}, {1, 6}, {5, 8}, {11, 4}, {1, 3, 1}, {1, 2, 2}},
    {{1, 8, 0}, 2024, 9, {1, 9}, {1, 6}, {5, 8}, {11, 4}, {1, 3, 1}, {1, 2, 2}},
    {{1, 10, 0}, 2024, 11, {1, 9}, {1, 9}, {6, 1}, {11, 4}, {1, 3, 1}, {1, 2, 1}},
    {{1, 10, 1}, 2024, 12, {1, 9}, {1, 9}, {6, 1}, {11, 4}, {1, 3, 1}, {1, 2, 1}},
    {{1, 13, 0}, 2025, 1, {1, 11}, {1, 9}, {6, 3}, {11, 6}, {1, 3, 3}, {1, 2, 4}},
    {{1, 16, 0}, 2025, 3, {1, 12}, {1, 10}, {7, 2}, {11, 7}, {1, 3, 3}, {1, 2, 4}},
    {{1, 17, 0}, 2025, 5, {1, 12}, {1, 12}, {7, 20}, {11, 9}, {1, 3, 4}, {1, 2, 5}},
    {{1, 19, 0}, 2025, 7, {1, 13}, {1, 12}, {7, 20}, {11, 10}, {1, 3, 5}, {1, 2, 6}},
    {{1, 22, 0}, 2025, 8, {1, 13}, {1, 13}, {7, 21}, {11, 10}, {1, 3, 6}, {1, 2, 7}},
    {{1, 23, 0}, 2025, 8, {1, 13}, {1, 13}, {7, 22}, {11, 10}, {1, 3, 6}, {1, 2, 7}},
    {{1, 24, 0}, 2025, 10, {1, 13}, {1, 13}, {7, 25}, {11, 13}, {1, 3, 6}, {1, 2, 7}},
    {{1, 26, 0}, 2025, 11, {1, 13}, {1, 14}, {7, 26}, {11, 13}, {1, 3, 6}, {1, 2, 7}},
    {{1, 28, 0}, 2025, 12, {1, 13}, {1, 14}, {7, 26}, {11, 13}, {1, 3, 6}, {1, 2, 7}},
    {{1, 30, 0}, 2026, 3, {1, 15}, {1, 16}, {7, 28}, {11, 13}, {1, 3, 6}, {1, 2, 7}},
    {{1, 32, 0}, 2026, 4, {1, 15}, {1, 16}, {7, 29}, {11, 13}, {1, 3, 6}, {1, 2, 7}},
    {{1, 32, 1}, 2026, 4, {1, 15}, {1, 16}, {7, 29}, {11, 13}, {1, 3, 6}, {1, 2, 7}},
}};

/// Newer than every release above: the first with runtime requirements.
constexpr DriverRelease kCurrentDriver{{65535}, 2026, 9, {1, 16}, {1, 18}, {8, 3}, {}, {}, {}};

struct CompilerOption {
    const char* key;
    Version since;
};

constexpr std::array<CompilerOption, 26> kCompilerOptions{{
    {"COMPILATION_NUM_THREADS", {}},
    {"LOG_LEVEL", {}},
    {"PERFORMANCE_HINT", {}},
    {"PERF_COUNT", {}},
    {"NPU_BACKEND_COMPILATION_PARAMS", {}},
    {"NPU_COMPILATION_MODE", {}},
    {"NPU_COMPILATION_MODE_PARAMS", {}},
    {"NPU_DMA_ENGINES", {}},
    {"NPU_DYNAMIC_SHAPE_TO_STATIC", {}},
    {"NPU_PLATFORM", {}},
    {"NPU_MAX_TILES", {5, 3}},
    {"NPU_STEPPING", {5, 3}},
    {"INFERENCE_PRECISION_HINT", {5, 4}},
    {"NPU_TILES", {5, 4}},
    {"NPU_BATCH_MODE", {5, 5}},
    {"EXECUTION_MODE_HINT", {5, 6}},
    {"NPU_COMPILER_DYNAMIC_QUANTIZATION", {7, 1}},
    {"NPU_BATCH_COMPILER_MODE_SETTINGS", {7, 4}},
    {"NPU_QDQ_OPTIMIZATION", {7, 20}},
    {"NPU_TURBO", {7, 21}},
    {"NPU_QDQ_OPTIMIZATION_AGGRESSIVE", {7, 26}},
    {"NPU_ENABLE_STRIDES_FOR", {7, 28}},
    {"CACHE_MODE", {8, 0}},
    {"ENABLE_WEIGHTLESS", {8, 0}},
    {"NPU_MODEL_SERIALIZER_VERSION", {8, 0}},
    {"NPU_SEPARATE_WEIGHTS_VERSION", {8, 0}},
}};

std::uint32_t build_time(const DriverRelease& driver) {
    // The middle of the month, and a second for each step of the release number, to keep releases apart.
    const std::chrono::sys_seconds day = std::chrono::sys_days(std::chrono::year_month_day(
        std::chrono::year(driver.year), std::chrono::month(driver.month), std::chrono::day(15)));
    return static_cast<std::uint32_t>(day.time_since_epoch().count()) + driver.release.minor + driver.release.patch;
}

void add_extensions(Profile& profile, const Platform& platform, const DriverRelease& driver) {
    const auto since = [&](Version first, const char* name, Version version) {
        if (driver.release >= first) {
            profile.extensions[name] = version;
        }
    };
    since({}, ze::kGraphExtension, driver.graph);
    since({}, ze::kProfilingExtension, {1, 0});
    since({1, 6}, ze::kMutableListExtension, {1, 0});
    since({1, 16}, ze::kMutableListExtension, {1, 1});
    since({1, 10}, ze::kQueueExtension, {1, 0});
    since({1, 32}, ze::kQueueExtension, {1, 1});
    since({1, 30}, ze::kContextExtension, {1, 0});
    since(kCurrentDriver.release, ze::kDriverExtension, {1, 0});
    if (platform.architecture != "3720") {
        since({1, 32}, ze::kSystemMemoryExtension, {1, 0});
    }
}

Profile profile_of(const Platform& platform, const DriverRelease& driver, std::string name) {
    Profile profile{.name = std::move(name),
                    .pci_id = platform.pci_id,
                    .stepping = platform.stepping,
                    .tiles = platform.tiles,
                    .operations_per_cycle = platform.operations_per_cycle,
                    .clock_mhz = platform.clock_mhz,
                    .memory = std::uint64_t{16} << 30U};
    profile.driver = {build_time(driver), driver.api, platform.loader_elf, platform.loader_mapped_inference};
    profile.compiler = {driver.compiler, options_of_compiler(driver.compiler)};
    add_extensions(profile, platform, driver);
    if (&driver == &kCurrentDriver) {
        profile.plugin_compiler = profile.compiler;
    } else if (platform.architecture == "3720") {
        profile.driver->elf = driver.elf_3720;
    } else if (platform.architecture == "4000") {
        profile.driver->elf = driver.elf_4000;
        profile.driver->mapped_inference = driver.mapped_inference;
    }
    return profile;
}

template <class Visit>
void for_each_release(const Platform& platform, Visit visit) {
    for (const DriverRelease& driver : kReleases) {
        if (!platform.profile.empty() && driver.release >= platform.first_driver) {
            visit(fmt::format("{}@{}", platform.profile, driver.release.text()), driver);
        }
    }
}

}  // namespace

std::vector<std::string> current_profile_names() {
    std::vector<std::string> names;
    for (const Platform& platform : kPlatforms) {
        if (!platform.profile.empty()) {
            names.emplace_back(platform.profile);
        }
    }
    return names;
}

std::vector<std::string> built_in_profile_names() {
    std::vector<std::string> names = current_profile_names();
    for (const Platform& platform : kPlatforms) {
        for_each_release(platform, [&](const std::string& name, const DriverRelease&) { names.push_back(name); });
    }
    return names;
}

std::optional<Profile> built_in_profile(std::string_view name) {
    const std::string wanted = to_lower(trim(name));
    std::optional<Profile> found;
    for (const Platform& platform : kPlatforms) {
        if (wanted == platform.profile && !wanted.empty()) {
            found = profile_of(platform, kCurrentDriver, wanted);
        } else if (wanted.starts_with(platform.profile)) {
            for_each_release(platform, [&](const std::string& candidate, const DriverRelease& driver) {
                if (candidate == wanted) {
                    found = profile_of(platform, driver, wanted);
                }
            });
        }
    }
    return found;
}

std::vector<std::string> options_of_compiler(Version version) {
    std::vector<std::string> keys;
    for (const CompilerOption& option : kCompilerOptions) {
        if (version >= option.since) {
            keys.emplace_back(option.key);
        }
    }
    return keys;
}

}  // namespace opennpu
