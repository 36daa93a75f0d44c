// A profile describes one machine: the virtual NPU acts as it, and blobs are checked against it. See docs/profiles.md.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compat/judgement.hpp"

namespace opennpu {

struct CompilerProfile {
    Version version;
    std::vector<std::string> options;

    bool operator==(const CompilerProfile&) const = default;
};

struct DriverProfile {
    /// NPU_DRIVER_VERSION: on Linux, the time of the build; on Windows, 1000000 plus the build's last number.
    std::uint32_t version = 0;
    /// The Level Zero version. Runtime requirements need 1.16.
    Version api;
    Version elf;
    Version mapped_inference;

    bool operator==(const DriverProfile&) const = default;
};

/// Failures that the virtual NPU is told to show. A field that is zero or empty asks for none.
struct Faults {
    std::uint64_t device_lost_at = 0;
    std::uint64_t memory_limit = 0;
    std::string compile_error;
    std::vector<std::string> refused_operations;
    bool corrupt_output = false;
    std::uint32_t latency_ms = 0;

    bool operator==(const Faults&) const = default;
};

enum class System { Linux, Windows };

/// Where figures are from, by their names, such as {"driver.elf", "Linux release 1.26.0"}.
using Borrowed = std::map<std::string, std::string>;

struct Profile {
    std::string name;
    std::uint32_t pci_id = 0;
    std::uint32_t stepping = 0;
    std::uint32_t tiles = 0;
    std::uint32_t operations_per_cycle = 0;
    std::uint32_t clock_mhz = 0;
    std::uint64_t memory = 0;
    /// Without a driver there is no device.
    std::optional<DriverProfile> driver;
    std::map<std::string, Version, std::less<>> extensions;
    std::optional<CompilerProfile> compiler;
    std::optional<CompilerProfile> plugin_compiler;
    /// The profile was captured from a real machine, which runs no virtual blob.
    bool hardware = false;
    bool execute = true;
    /// False for a driver that reports Level Zero 1.16 and lacks its calls for runtime requirements.
    bool has_requirement_calls = true;
    /// The virtual NPU computes as with 16-bit reals and 32-bit integers.
    bool half_precision = true;
    /// The virtual NPU refuses what Intel's compiler and driver are known to refuse. Otherwise it only warns.
    bool strict = true;
    /// Intel's compiler compiles each model too, and its verdict, descriptor and estimate count.
    bool real_compiler = false;
    Faults faults;
    /// `declare_windows` of compat/intel_plugin.hpp sets this, together with the compiler that comes with it.
    System system = System::Linux;
    /// The figures that were not reported for this very driver. Each is one of `figures_of` this profile.
    Borrowed borrowed;
    /// For a Windows driver that we do not know, the older build whose figures it has. Otherwise empty.
    std::string judged_as;

    /// Zero if the driver lacks the extension.
    Version extension(std::string_view extension_name) const;
    bool has_plugin_compiler() const { return plugin_compiler || real_compiler; }
    /// The device's memory, or the limit that a fault sets in its place.
    std::uint64_t memory_total() const { return faults.memory_limit != 0 ? faults.memory_limit : memory; }
    /// What `judge` needs to check a blob against this machine offline.
    MachineFacts facts() const;
    bool operator==(const Profile&) const = default;
};

/// Finds a built-in profile, or else reads a file, which is looked for in `folder`. Modifiers such as +lenient may
/// follow either. Throws `Error`.
Profile load_profile(const std::string& name_or_file, const std::filesystem::path& folder = {});
/// Spells the argument of `load_profile` so that it names the same profile from any working folder.
std::string absolute_profile(const std::string& name_or_file);

/// Reads the JSON of a profile. `file` names it in errors, and a relative "base" starts from its folder. Throws
/// `Error`.
Profile parse_profile(std::string_view text, const std::filesystem::path& file);

/// The JSON of a profile, with no base, in the oldest format that holds it. It has every field of that format.
std::string profile_text(const Profile& profile);

}  // namespace opennpu
