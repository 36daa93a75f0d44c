// `properties`: the plugin's properties, and the entries of a config file that the machine refuses.
#include "plugin/properties/option.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/models/reports.hpp"

namespace opennpu::cli {
namespace {

/// The compiler and then the platform decide which other properties exist, so they are tried in the first two rounds.
int round_for(const std::string& key) {
    if (key.starts_with("OPENNPU_") || key == "NPU_COMPILER_TYPE") {
        return 0;
    }
    return key == "NPU_PLATFORM" || key == "DEVICE_ID" ? 1 : 2;
}

/// The first three keys belong to OpenVINO's core, and never reach the plugin.
bool is_only_for_compiles(const std::string& key) {
    const Option* option = options_desc().find(key);
    return key == "ALLOW_AUTO_BATCHING" || key == "AUTO_BATCH_TIMEOUT" || key == "ENABLE_MMAP" ||
           (option != nullptr && option->access != Access::ReadWrite);
}

/// Tries the entries one by one, so that a single run names all that are refused. The others go into `accepted`.
std::vector<ConfigProblem> try_entries(ov::Core& core, const ConfigFile& config, ov::AnyMap& accepted) {
    std::vector<ConfigProblem> problems;
    for (const int round : {0, 1, 2}) {
        for (const ConfigFile::Entry& entry : config.entries) {
            if (round_for(entry.key) != round || is_only_for_compiles(entry.key)) {
                continue;
            }
            try {
                accepted[entry.key] = entry.value;
                core.get_property("NPU", entry.key, accepted);  // Reading a key checks the value that is given for it.
            } catch (const std::exception& error) {
                accepted.erase(entry.key);
                problems.push_back({entry.key, entry.line, message_of(error)});
            }
        }
    }
    return problems;
}

/// Some values, such as too many tiles, are refused only by a compile.
std::vector<ConfigProblem> try_compile(ov::Core& core, const ConfigFile& config) {
    ov::AnyMap properties = config.properties();
    properties["NPU_DEFER_WEIGHTS_LOAD"] = true;
    try {
        core.compile_model(trivial_model(), "NPU", properties);
    } catch (const std::exception& error) {
        // A compiler that lacks the platform refuses in its own words, which name no key.
        for (const auto* entry : {config.find(Error::from_exception(error).key()), config.find("NPU_PLATFORM")}) {
            if (entry != nullptr) {
                return {{entry->key, entry->line, message_of(error)}};
            }
        }
    }
    return {};
}

}  // namespace

ExitStatus properties(const PropertiesFlags& flags) {
    ConfigFile config = ConfigFile::read(flags.config);
    std::erase_if(config.entries, [&](const auto& entry) { return flags.profile && entry.key == "OPENNPU_VIRTUAL"; });
    ov::Core core = make_core(PluginChoice::OpenNpu, flags.profile);
    ov::AnyMap accepted;
    std::vector<ConfigProblem> problems = try_entries(core, config.without_cache(), accepted);
    if (problems.empty() && !config.entries.empty()) {
        problems = try_compile(core, config.without_cache());
    }
    const ConfigFile::Entry* folder = config.find("CACHE_DIR");
    return report_properties(flags, core.get_property("NPU", "OPENNPU_PROPERTY_REPORT", accepted).as<std::string>(),
                             folder != nullptr ? std::optional(folder->value) : std::nullopt, problems);
}

}  // namespace opennpu::cli
