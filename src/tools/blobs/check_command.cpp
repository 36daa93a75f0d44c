// `check` and `cache`: print the verdicts of check.hpp.
#include <fmt/core.h>

#include <iostream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compat/built_in_profiles.hpp"
#include "os/files.hpp"
#include "tools/blobs/check.hpp"
#include "tools/machines/local_machine.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

std::optional<Profile> machine_here() {
    const std::string profile = profile_from_environment();
    return profile.empty() ? real_machine() : load_profile(profile);
}

/// Each list is a file, or names with commas between them. "all", even with modifiers, stands for every platform.
std::vector<Profile> machines_of(std::vector<std::string> lists) {
    if (lists.empty()) {
        if (auto here = machine_here()) {
            return {std::move(*here)};
        }
        print_note("there is no NPU here and no --profile, so each platform is checked, with a current driver.");
        lists = {"all"};
    }
    std::vector<Profile> machines;
    for (const std::string& list : lists) {
        // The name of a file may hold a comma.
        const bool is_file = is_present(list.substr(0, list.find('+'))) || is_present(list);
        for (const std::string_view name : is_file ? std::vector<std::string_view>{list} : split(list, ',')) {
            const std::string_view base = trim(name.substr(0, name.find('+')));
            if (base != "all") {
                machines.push_back(load_profile(std::string(is_file ? name : trim(name))));
                continue;
            }
            for (std::string platform : current_profile_names()) {
                machines.push_back(load_profile(platform.append(trim(name).substr(base.size()))));
            }
        }
    }
    return machines;
}

std::string label_of(const std::string& name, bool is_virtual, bool is_raw) {
    return name + (is_virtual ? " (virtual)" : "") + (is_raw ? " (raw, or cut short)" : "");
}

Row choice_row(const BestCandidate& choice, const Profile& machine) {
    if (choice.candidate == nullptr) {
        return {machine.name, Cell("none", Tone::Bad), ""};
    }
    std::string text = choice.candidate->name;
    if (const auto& member = choice.assessment.member; choice.candidate->alternatives) {
        text += member ? fmt::format(", member {}", *member) : ", by compiling its portable model";
    }
    return {machine.name, text, estimate_text(or_null(choice.assessment.estimate_ms))};
}

void print_reasons(const std::string& subject, const Judgement& judgement) {
    print_line("\n" + printable(subject) + ":");
    for (const Reason& reason : judgement.reasons) {
        print_line(fmt::format("  - {}.", reason.text()));
    }
    print_line("  Hint: " + judgement.hint());
}

void print_verdicts(const std::vector<Candidate>& candidates, const std::vector<Profile>& machines) {
    std::vector<Row> rows{heading({"BLOB"})};
    for (const Profile& machine : machines) {
        rows[0].emplace_back(machine.name, Tone::Heading);
    }
    for (const Candidate& candidate : candidates) {
        rows.push_back({label_of(candidate.name, candidate.is_virtual(), candidate.raw)});
        for (const Profile& machine : machines) {
            rows.back().push_back(verdict_cell(verdict_name(candidate.on(machine).judgement.verdict)));
        }
    }
    print_table(rows);
}

void print_model(const CandidateGroup& model, const std::vector<Profile>& machines) {
    for (const Candidate* candidate : model.candidates) {
        for (const std::string& note : candidate->notes) {
            print_line(fmt::format("\nNote on {}: {}", printable(candidate->name), note));
        }
        if (candidate->fixed) {
            print_reasons(candidate->name, *candidate->fixed);
            continue;
        }
        for (std::size_t index = 0; index < machines.size(); ++index) {
            // Reasons are shown only for a machine that no candidate fits.
            if (model.choices[index].candidate == nullptr) {
                print_reasons(fmt::format("{} on {}", candidate->name, machines[index].name),
                              candidate->on(machines[index]).judgement);
            }
        }
    }
    if (const Candidate& first = *model.candidates[0];
        model.candidates.size() > 1 && first.fingerprint == 0 && !first.model_key.empty()) {
        print_line("\nNote: these files have no fingerprint. They count as one model, since their ports are the same.");
    }
    std::vector<Row> choices{heading({"MACHINE", "BEST BLOB"})};
    for (std::size_t index = 0; index < machines.size(); ++index) {
        choices.push_back(choice_row(model.choices[index], machines[index]));
    }
    print_line();
    print_table(choices);
}

void print_check(const std::vector<Candidate>& candidates, const std::vector<Profile>& machines,
                 const Selection& selection) {
    print_verdicts(candidates, machines);
    for (const CandidateGroup& model : selection.models) {
        if (selection.models.size() > 1) {
            print_line(fmt::format("\nModel {} of {}, that of {}", &model - selection.models.data() + 1,
                                   selection.models.size(), printable(model.candidates[0]->name)));
        }
        print_model(model, machines);
    }
}

void print_cache(const Json& report) {
    if (report["entries"].empty()) {
        print_line("There are no NPU entries.");
        return;
    }
    std::vector<Row> rows{heading({"ENTRY", "MODEL", "SIZE", "VERDICT", "STATE", "REASON"})};
    for (const Json& entry : report["entries"]) {
        const char* state = entry["stale"] == true ? "stale" : "kept";
        rows.push_back({label_of(entry["file"], entry["virtual"], /*is_raw=*/false), plain(entry["model_name"]),
                        human_size(entry["size"]), verdict_cell(entry["verdict"]),
                        entry["pruned"] == true ? "pruned" : state,
                        entry["reasons"].empty() ? "" : plain(entry["reasons"][0]["message"])});
    }
    print_table(rows);
}

}  // namespace

ExitStatus check(const CheckFlags& flags) {
    std::vector<Candidate> candidates;
    for (const auto& path : find_blobs(flags.blobs, /*with_wrapped_ir=*/true)) {
        candidates.push_back(Candidate::from_file(path, flags.scrutiny));
    }
    for (const std::string& text : flags.requirements) {
        candidates.push_back(Candidate::from_requirements(text));
    }
    if (candidates.empty()) {
        throw Error("There is nothing to check.", {}, "name blobs or folders, or pass --requirements.");
    }
    const std::vector<Profile> machines = machines_of(flags.profiles);
    std::jthread progress = show_progress("checking");  // Judging a portable model compiles it.
    const Selection selection(candidates, machines);
    progress = {};
    if (flags.json) {
        write_check_json(std::cout, candidates, machines, selection);
    } else {
        print_check(candidates, machines, selection);
    }
    return selection.ok ? Yes : No;
}

ExitStatus cache(const CacheFlags& flags) {
    const Json report =
        examine_cache(flags.folder, flags.profile.empty() ? machine_here() : load_profile(flags.profile), flags.prune);
    print_report(report, flags.json, print_cache);
    const auto remains_stale = [](const Json& entry) { return entry["stale"] == true && entry["pruned"] == false; };
    return std::any_of(report["entries"].begin(), report["entries"].end(), remains_stale) ? No : Yes;
}

}  // namespace opennpu::cli
