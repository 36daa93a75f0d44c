// Each command's flags, as main.cpp fills them in. A command returns its exit status, or throws.
#pragma once

#include <filesystem>
#include <optional>

#include "tools/blobs/blob.hpp"
#include "tools/terminal/model_commands.hpp"

namespace opennpu::cli {

using Paths = std::vector<std::filesystem::path>;

/// Loads the environment's OpenVINO, and runs one of the commands that need it.
int run_with_openvino(const char* command, const std::string& packed_flags);

template <class Flags>
int with_openvino(const Flags& flags) {
    return run_with_openvino(Flags::kCommand, wire::pack(flags));
}

struct InspectFlags {
    std::filesystem::path blob;
    Scrutiny scrutiny;
    bool json = false;
};
Status inspect(const InspectFlags& flags);

struct CheckFlags {
    Paths blobs;
    std::vector<std::string> requirements;
    std::vector<std::string> profiles;
    Scrutiny scrutiny;
    bool json = false;
};
Status check(const CheckFlags& flags);

struct BundleFlags {
    Paths blobs;
    std::filesystem::path output;
    /// The one to take out, if any.
    std::string member;
    bool assumes_same_model = false;
    bool json = false;
};
Status bundle(const BundleFlags& flags);

struct CacheFlags {
    std::filesystem::path folder;
    std::string profile;
    bool prune = false;
    bool json = false;
};
Status cache(const CacheFlags& flags);

struct ProfilesFlags {
    std::string action = "list";
    std::string profile;
    std::optional<std::string> virtual_profile;
    std::filesystem::path output;
    bool all = false;
    bool json = false;
};
Status profiles(const ProfilesFlags& flags);

struct CompilerFlags {
    std::string action = "show";
    std::string release;
    std::filesystem::path wheel;
    bool json = false;
};
Status compiler(const CompilerFlags& flags);

struct DoctorFlags {
    std::filesystem::path root;
    bool json = false;
};
Status doctor(const DoctorFlags& flags);

struct ExecFlags {
    std::optional<std::string> profile;
    PluginChoice plugin = PluginChoice::OpenNpu;
    bool require_npu = false;
    std::vector<std::string> command;
};
/// Without `require_npu` it returns only if the program could not be started, with a shell's status for that.
int exec(const ExecFlags& flags);

}  // namespace opennpu::cli
