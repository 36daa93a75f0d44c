// `check` and `cache`: print the verdicts of check.hpp.
#include <fmt/core.h>

#include <iostream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/shape_texts.hpp"
#include "tools/blobs/check.hpp"
#include "tools/blobs/coverage.hpp"
#include "tools/machines/local_machine.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/coverage_rows.hpp"

namespace opennpu::cli {
namespace {

std::optional<Profile> machine_here() {
    const std::string profile = profile_from_environment();
    return profile.empty() ? real_machine() : load_profile(profile);
}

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
        std::ranges::move(load_profiles(list), std::back_inserter(machines));
    }
    return machines;
}

std::string label_of(const std::string& name, bool is_virtual, bool is_raw) {
    return name + (is_virtual ? " (virtual)" : "") + (is_raw ? " (raw, or cut short)" : "");
}

Cell marked_verdict(std::string_view verdict, bool rests_on_borrowed) {
    Cell cell = verdict_cell(std::string(verdict));
    cell.text += rests_on_borrowed ? " (borrowed figures)" : "";
    return cell;
}

Row choice_row(const BestCandidate& choice, const Profile& machine) {
    if (choice.candidate == nullptr) {
        return {machine.name, Cell("none", Tone::Bad), ""};
    }
    std::string text = choice.candidate->name;
    const auto& members = choice.assessment.members;
    for (std::size_t shape = 0; shape < members.size(); ++shape) {
        text += members[shape] ? fmt::format(", member {}", *members[shape]) : ", by compiling its portable model";
        text += members.size() > 1 ? " for " + shapes_text(choice.candidate->alternatives->shapes[shape]) : "";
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
            const Assessment assessment = candidate.on(machine);
            rows.back().push_back(
                marked_verdict(verdict_name(assessment.judgement.verdict), !assessment.borrowed.empty()));
        }
    }
    print_table(rows);
}

/// Reasons are shown only for a machine that no candidate fits. Assumptions are shown for its best candidate too.
void print_assessment(const Candidate& candidate, const Profile& machine, const BestCandidate& best) {
    if (best.candidate != nullptr && best.candidate != &candidate) {
        return;
    }
    const std::string subject = fmt::format("{} on {}", candidate.name, machine.name);
    const Assessment assessment = candidate.on(machine);
    if (best.candidate == nullptr) {
        print_reasons(subject, assessment.judgement);
    } else if (!assessment.assumptions.empty()) {
        print_line("\n" + printable(subject) + ":");
    }
    for (const std::string& note : assessment.assumptions) {
        print_line("  Note: " + note);
    }
}

void print_model(const CandidateGroup& model, const std::vector<Profile>& machines) {
    for (const Candidate* candidate : model.candidates) {
        for (const std::string& note : candidate->notes) {
            print_line(fmt::format("\nNote on {}: {}", printable(candidate->name), note));
        }
        // Intel's plugin may refuse a blob that cannot be judged otherwise.
        if (candidate->fixed && (!candidate->plugin || candidate->fixed->verdict == Verdict::Unsupported)) {
            print_reasons(candidate->name, *candidate->fixed);
            continue;
        }
        for (std::size_t index = 0; index < machines.size(); ++index) {
            print_assessment(*candidate, machines[index], model.choices[index]);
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

/// Where no candidate fits, the reasons are those of the one that comes closest.
Json outcome_of_group(const CandidateGroup& model, const BestCandidate& choice, const Profile& machine) {
    if (choice.candidate != nullptr) {
        return outcome_json(choice.assessment);
    }
    std::vector<Assessment> all;
    all.reserve(model.candidates.size());
    for (const Candidate* candidate : model.candidates) {
        all.push_back(candidate->on(machine));
    }
    return outcome_json(std::ranges::min(all, {}, [](const Assessment& each) {
        const std::vector<Reason>& reasons = each.judgement.reasons;
        return std::pair(std::ranges::count(reasons, "platform", &Reason::requirement), reasons.size());
    }));
}

void print_fleet(const Json& report) {
    for (const Json& model : report["models"]) {
        print_line(printable(join(model["blobs"].get<std::vector<std::string>>(), ", ")) + "\n");
        print_coverage(model["fleet"]);
        print_line();
    }
    for (const Json& damaged : report["damaged"]) {
        print_line(printable(plain(damaged)) + " is damaged. `opennpu inspect` says how.");
    }
    if (const Json& all = report["fleet"]; report["models"].size() > 1) {
        print_line(fmt::format("{} of {} laptops run every model.", laptops_that_run(all), plain(all["laptops"])));
    }
}

ExitStatus check_fleet(const CheckFlags& flags, const std::vector<Candidate>& candidates) {
    Fleet fleet;
    for (const std::filesystem::path& inventory : flags.fleets) {
        fleet.add_inventory(inventory);
    }
    for (const std::string& list : flags.profiles) {
        fleet.add(load_profiles(list));
    }
    const std::vector<FleetMachine> machines = fleet.machines();
    std::vector<Profile> profiles;
    for (const FleetMachine& machine : machines) {
        if (machine.profile) {
            profiles.push_back(*machine.profile);
        }
    }
    std::jthread progress = show_progress("checking");
    const Selection selection(candidates, profiles);
    Json models = Json::array();
    for (const CandidateGroup& model : selection.models) {
        std::vector<Json> outcomes;
        outcomes.reserve(machines.size());
        auto choice = model.choices.begin();
        for (const FleetMachine& machine : machines) {
            outcomes.push_back(machine.profile ? outcome_of_group(model, *choice++, *machine.profile)
                                               : outcome_without_profile(machine));
        }
        Json& entry = models.emplace_back(Json{{"blobs", Json::array()}, {"fleet", coverage_json(machines, outcomes)}});
        for (const Candidate* candidate : model.candidates) {
            entry["blobs"].push_back(
                label_of(candidate->name, candidate->is_virtual() && !flags.json, /*is_raw=*/false));
        }
    }
    progress = {};
    Json report{{"ok", false}, {"fleet", worst_coverage(machines, models)}, {"damaged", Json::array()}};
    for (const Candidate& candidate : candidates) {
        if (candidate.damaged) {
            report["damaged"].push_back(candidate.name);
        }
    }
    report["ok"] = selection.ok && reaches_all(report["fleet"]);
    report["models"] = std::move(models);
    print_report(report, flags.json, print_fleet);
    return report["ok"] == true ? Yes : No;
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
                        human_size(entry["size"]), marked_verdict(plain(entry["verdict"]), !entry["borrowed"].empty()),
                        entry["pruned"] == true ? "pruned" : state,
                        entry["reasons"].empty() ? "" : plain(entry["reasons"][0]["message"])});
    }
    print_table(rows);
}

}  // namespace

ExitStatus check(const CheckFlags& flags) {
    const auto plugin = flags.openvino ? std::optional(IntelPlugin::of_release(*flags.openvino)) : std::nullopt;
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
    for (Candidate& candidate : candidates) {
        candidate.plugin = plugin;
    }
    if (!flags.fleets.empty()) {
        return check_fleet(flags, candidates);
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
