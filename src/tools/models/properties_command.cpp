#include <fmt/format.h>

#include <openvino/op/parameter.hpp>

#include "base/text.hpp"
#include "plugin/properties/option.hpp"
#include "tools/models/dispatch.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/config_file.hpp"

namespace opennpu::cli {
namespace {

/// Finds the entries that a machine refuses, one by one, so that a single run names them all.
class ConfigTrial {
public:
    ConfigTrial(ov::Core& core, const ConfigFile& file) : core_(core), file_(file) {
        auto entries = file.entries;
        // These decide which of the others exist.
        std::stable_partition(entries.begin(), entries.end(), [](const auto& entry) {
            return entry.key == "NPU_PLATFORM" || entry.key == "DEVICE_ID";
        });
        std::stable_partition(entries.begin(), entries.end(), [](const auto& entry) {
            return entry.key.starts_with("OPENNPU_") || entry.key == "NPU_COMPILER_TYPE";
        });
        for (const ConfigFile::Entry& entry : entries) {
            try_entry(entry);
        }
        if (problems.empty() && !entries.empty()) {
            try_compile();
        }
    }

    ov::AnyMap accepted;
    Json problems = Json::array();

private:
    void try_entry(const ConfigFile::Entry& entry) {
        const Option* option = options_desc().find(entry.key);
        const bool is_for_core =
            entry.key == "ALLOW_AUTO_BATCHING" || entry.key == "AUTO_BATCH_TIMEOUT" || entry.key == "ENABLE_MMAP";
        if (is_for_core || (option != nullptr && option->access != Access::ReadWrite)) {
            return;  // Only a compile takes these.
        }
        ov::AnyMap trial = accepted;
        trial[entry.key] = entry.value;
        try {
            core_.get_property("NPU", entry.key, trial);  // A read refuses a value for its own key.
            accepted = std::move(trial);
        } catch (const std::exception& error) {
            add_problem(entry.key, error);
        }
    }

    /// Some refusals, such as too many tiles, come only with a compile.
    void try_compile() {
        ov::AnyMap properties = file_.properties();
        properties["NPU_DEFER_WEIGHTS_LOAD"] = true;
        try {
            core_.compile_model(trivial_model(), "NPU", properties);
        } catch (const std::exception& error) {
            if (const ConfigFile::Entry* entry = file_.find(Error::from_exception(error).key())) {
                add_problem(entry->key, error);
            } else if (properties.contains("NPU_PLATFORM")) {  // A compiler has its own words for one that it lacks.
                add_problem("NPU_PLATFORM", error);
            }
        }
    }

    void add_problem(const std::string& key, const std::exception& error) {
        problems.push_back({{"file", file_.path.string()},
                            {"line", file_.find(key)->line},
                            {"key", key},
                            {"message", message_of(error)}});
    }

    ov::Core& core_;
    const ConfigFile& file_;
};

std::string shown_value(const Json& entry) {
    constexpr std::size_t kLongest = 72;
    const std::string text =
        entry["available"] == true ? plain(entry["value"]) : "unavailable: " + plain(entry["reason"]);
    const std::string line = text.substr(0, std::min(text.find('\n'), kLongest));
    return line == text ? line : line + "...";
}

void print_properties(const Json& all, bool with_private) {
    std::vector<Row> rows{heading({"KEY", "ACCESS", "SOURCE", "VALUE"})};
    for (const auto& item : all.items()) {
        const Json& entry = item.value();
        if (with_private || entry["public"] == true || (entry["source"] != "default" && entry["source"] != "metric")) {
            rows.push_back({item.key(),
                            plain(entry["mutability"]),
                            plain(entry["source"]),
                            {shown_value(entry), entry["available"] == true ? Tone::Plain : Tone::Faint}});
        }
    }
    print_table(rows);
}

void print_property(const std::string& key, const Json& entry) {
    std::vector<Row> rows{{"key", key}};
    for (const char* field : {"summary", "value", "source", "reason", "hint", "type", "values", "default", "mutability",
                              "mode", "needs", "environment"}) {
        if (entry.contains(field) && !entry[field].is_null()) {
            rows.push_back({field, plain(entry[field])});
        }
    }
    print_table(rows);
}

std::string existing_key(const Json& all, const std::string& typed) {
    std::vector<std::string> keys;
    for (const auto& item : all.items()) {
        if (equal_ignoring_case(item.key(), typed)) {
            return item.key();
        }
        keys.push_back(item.key());
    }
    const auto meant = nearest(typed, keys);
    throw Error(fmt::format("{} is not a property of NPU.", quote(typed)), {},
                meant ? fmt::format("did you mean {}?", *meant) : "`opennpu properties --all` lists them.");
}

}  // namespace

Status properties(const PropertiesFlags& flags) {
    ConfigFile config = ConfigFile::read(flags.config);
    std::erase_if(config.entries, [&](const auto& entry) { return flags.profile && entry.key == "OPENNPU_VIRTUAL"; });
    ov::Core core = make_core(PluginChoice::OpenNpu, flags.profile);
    const ConfigFile uncached = config.without_cache();
    const ConfigTrial trial(core, uncached);
    Json all = Json::parse(core.get_property("NPU", "OPENNPU_PROPERTY_REPORT", trial.accepted).as<std::string>());
    if (const ov::AnyMap given = config.properties(); given.contains("CACHE_DIR")) {
        all["CACHE_DIR"].update({{"value", given.at("CACHE_DIR").as<std::string>()}, {"source", "call"}});
    }
    for (Json& entry : all) {
        entry["source"] = entry["source"] == "call" ? Json("config file") : entry["source"];
    }
    const std::string key = flags.key.empty() ? "" : existing_key(all, flags.key);
    if (flags.json) {
        print_json({{"properties", key.empty() ? all : Json{{key, all[key]}}}, {"problems", trial.problems}});
    } else {
        key.empty() ? print_properties(all, flags.all) : print_property(key, all[key]);
    }
    for (const Json& problem : trial.problems) {
        print_note(
            fmt::format("{}, line {}: {}", plain(problem["file"]), plain(problem["line"]), plain(problem["message"])));
    }
    return trial.problems.empty() && (key.empty() || all[key]["available"] == true) ? Yes : No;
}

}  // namespace opennpu::cli
