// Each command's flags, as main.cpp fills them in. A command returns its exit status, or throws.
#pragma once

#include <filesystem>
#include <optional>

#include "family/running/core_setup.hpp"
#include "family/running/model_editing.hpp"

namespace opennpu::cli {

enum Status : int { Yes = 0, No = 1, CouldNot = 2 };

using Paths = std::vector<std::filesystem::path>;

struct RunFlags {
    std::filesystem::path file;
    std::optional<std::string> profile;
    PluginChoice plugin = PluginChoice::OpenNpu;
    std::string shapes;
    std::vector<std::string> inputs;
    std::uint64_t seed = 0;
    std::filesystem::path config;
    std::filesystem::path save_folder;
    bool compare = false;
    std::filesystem::path reference;
    double tolerance = 1e-3;
    bool json = false;
};
Status run(const RunFlags& flags);

struct CompileFlags {
    std::filesystem::path model;
    std::string device = "NPU";
    std::filesystem::path output;
    std::filesystem::path config;
    Conversions conversions;
    std::string shapes;
    std::int64_t batch = 1;
    bool profile_layers = false;
    std::string log_level;
    bool raw = false;
    std::vector<std::string> platforms;
    std::vector<std::string> profiles;
    bool json = false;
};
Status compile(const CompileFlags& flags);

struct InspectFlags {
    std::filesystem::path blob;
    bool verify = false;
    bool json = false;
};
Status inspect(const InspectFlags& flags);

struct CheckFlags {
    Paths blobs;
    std::vector<std::string> requirements;
    std::vector<std::string> profiles;
    bool verify = false;
    bool json = false;
};
Status check(const CheckFlags& flags);

struct CacheFlags {
    std::filesystem::path folder;
    std::string profile;
    bool prune = false;
    bool json = false;
};
Status cache(const CacheFlags& flags);

struct PropertiesFlags {
    std::string key;
    std::optional<std::string> profile;
    std::filesystem::path config;
    bool all = false;
    bool json = false;
};
Status properties(const PropertiesFlags& flags);

struct ProfilesFlags {
    std::string action = "list";
    std::string profile;
    std::optional<std::string> virtual_profile;
    std::filesystem::path output;
    bool all = false;
    bool json = false;
};
Status profiles(const ProfilesFlags& flags);

struct DoctorFlags {
    std::filesystem::path root;
    bool json = false;
};
Status doctor(const DoctorFlags& flags);

struct ExecFlags {
    std::optional<std::string> profile;
    PluginChoice plugin = PluginChoice::OpenNpu;
    std::vector<std::string> command;
};
/// Returns only if the program could not be started, with a shell's status for that.
int exec(const ExecFlags& flags);

}  // namespace opennpu::cli
