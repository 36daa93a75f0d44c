// `check` and `cache`: blobs against machines.
#include "tools/check.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "compat/built_in_profiles.hpp"
#include "tools/local_machine.hpp"

namespace opennpu::cli {
namespace {

std::optional<Profile> machine_here() {
    if (const std::string profile = profile_from_environment(); !profile.empty()) {
        return load_profile(profile);
    }
    try {
        return capture_machine("");
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::vector<Profile> machines_of(std::vector<std::string> names) {
    if (names.empty()) {
        if (auto here = machine_here()) {
            return {std::move(*here)};
        }
        print_note("there is no NPU here and no --profile, so each platform is checked, with a current driver.");
        names = current_profile_names();
    }
    std::vector<Profile> machines(names.size());
    std::transform(names.begin(), names.end(), machines.begin(), load_profile);
    return machines;
}

std::string label_of(const Json& blob, const char* key) {
    return plain(blob[key]) + (blob["virtual"] == true ? " (virtual)" : "") +
           (blob.value("raw", false) ? " (raw: needs NPU_IMPORT_RAW_BLOB)" : "");
}

void print_reasons(const std::string& subject, const Json& reasons) {
    if (!reasons.empty()) {
        print_line("\n" + printable(subject) + ":");
        for (const Json& reason : reasons) {
            print_line(fmt::format("  - {}.", plain(reason["message"])));
        }
        print_line("  Hint: " + plain(reasons[0]["remedy"]));
    }
}

void print_check(const Json& report) {
    std::vector<std::string> titles{"BLOB"};
    std::vector<Row> choices{heading({"MACHINE", "BEST BLOB"})};
    for (const Json& machine : report["machines"]) {
        titles.push_back(plain(machine["name"]));
        choices.push_back({plain(machine["name"]),
                           machine["best"].is_null() ? Cell("none", Tone::Bad) : Cell(plain(machine["best"]))});
    }
    std::vector<Row> rows{heading(titles)};
    for (const Json& blob : report["blobs"]) {
        rows.push_back({label_of(blob, "name")});
        for (const Json& result : blob["results"]) {
            rows.back().push_back(verdict_cell(result["verdict"]));
        }
    }
    print_table(rows);
    // A machine that has a blob needs no account of the others, unless one is damaged.
    for (const Json& blob : report["blobs"]) {
        for (std::size_t index = 0; index < report["machines"].size(); ++index) {
            const Json& result = blob["results"][index];
            if (!result["reasons"].empty() && result["reasons"][0]["requirement"] == "format") {
                print_reasons(plain(blob["name"]), result["reasons"]);
                break;
            }
            if (report["machines"][index]["best"].is_null()) {
                print_reasons(fmt::format("{} on {}", plain(blob["name"]), plain(result["machine"])),
                              result["reasons"]);
            }
        }
    }
    print_line();
    print_table(choices);
}

void print_cache(const Json& report) {
    if (report["entries"].empty()) {
        print_line("There are no NPU entries.");
        return;
    }
    std::vector<Row> rows{heading({"ENTRY", "SIZE", "VERDICT", "STATE", "REASON"})};
    for (const Json& entry : report["entries"]) {
        const char* state = entry["stale"] == true ? "stale" : "kept";
        rows.push_back({label_of(entry, "file"), human_size(entry["size"]), verdict_cell(entry["verdict"]),
                        entry["pruned"] == true ? "pruned" : state,
                        entry["reasons"].empty() ? "" : plain(entry["reasons"][0]["message"])});
    }
    print_table(rows);
}

}  // namespace

Status check(const CheckFlags& flags) {
    std::vector<Candidate> candidates;
    for (const auto& path : find_blobs(flags.blobs)) {
        candidates.push_back(Candidate::from_file(path, flags.verify));
    }
    for (const std::string& text : flags.requirements) {
        candidates.push_back(Candidate::from_requirements(std::string(trim(text))));
    }
    if (candidates.empty()) {
        throw Error("There is nothing to check.", {}, "name blobs or folders, or pass --requirements.");
    }
    const Json report = check_all(candidates, machines_of(flags.profiles));
    flags.json ? print_json(report) : print_check(report);
    return report["ok"] == true ? Yes : No;
}

Status cache(const CacheFlags& flags) {
    const Json report =
        examine_cache(flags.folder, flags.profile.empty() ? machine_here() : load_profile(flags.profile), flags.prune);
    flags.json ? print_json(report) : print_cache(report);
    const auto remains_stale = [](const Json& entry) { return entry["stale"] == true && entry["pruned"] == false; };
    return std::any_of(report["entries"].begin(), report["entries"].end(), remains_stale) ? No : Yes;
}

}  // namespace opennpu::cli
