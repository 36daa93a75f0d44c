#include "front/inspecting/check.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compat/judgement_json.hpp"
#include "core/compat/member_choice.hpp"

namespace opennpu {
namespace {

namespace fs = std::filesystem;

void take_descriptor(Candidate& candidate, const std::string& descriptor) {
    if (descriptor.empty()) {
        candidate.fixed = Judgement::without_descriptor();
    } else {
        candidate.needs.push_back(Descriptor::parse(descriptor));
    }
}

/// Among files that run: a whole one before one that may be cut short, one that needs no compile, a real one before a
/// virtual one, one that both plugins load, and then by `merit`.
auto merit_on(const Candidate& candidate, const Profile& machine) {
    const auto member = candidate.member_for(machine);
    const Descriptor needs = member ? candidate.needs[*member] : Descriptor();
    return std::tuple(!candidate.raw, member.has_value(), !needs.is_virtual, !candidate.host_executed, merit(needs));
}

Judgement judge_alternatives(const Bundle& bundle, const Profile& machine) {
    const std::vector<RankedMember> ranked = rank_members(bundle, machine.facts());
    Judgement judgement = ranked[0].judgement;
    if (judgement.verdict != Verdict::Unsupported) {
        return judgement;
    }
    if (bundle.portable && (machine.compiler || machine.has_plugin_compiler())) {
        return {.notes = {"no member fits this machine, so it compiles the portable model. Whether its compiler takes "
                          "that is not judged."}};
    }
    for (const RankedMember& other : std::span(ranked).subspan(1)) {
        judgement.reasons.push_back(other.judgement.reasons.at(0));
    }
    return judgement;
}

template <class Iterator>
std::vector<fs::path> files_under(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code failure;
    for (Iterator entry(folder, failure); !failure && entry != Iterator(); entry.increment(failure)) {
        std::error_code ignored;
        if (entry->is_regular_file(ignored)) {
            files.push_back(entry->path());
        }
    }
    if (failure) {
        throw Error(fmt::format("The folder {} cannot be read.", quote(folder.string())), failure.message() + ".",
                    "check the path and its permissions.");
    }
    std::sort(files.begin(), files.end());
    return files;
}

}  // namespace

Candidate Candidate::from_file(const fs::path& path, Scrutiny scrutiny) {
    const BlobFile file(path);
    Candidate candidate{.name = path.string(), .damaged = true};
    try {
        candidate.is_understood = file.starts_with_payload();
        const std::vector<Blob> blobs = file.read();
        candidate.is_understood = file.bundle_kind() == nullptr;
        candidate.model_name = blobs[0].model.name;
        candidate.raw = !blobs[0].container;
        for (const Blob& blob : scrutiny.verify ? std::span(blobs) : std::span<const Blob>()) {
            blob.require_whole(scrutiny);
            blob.verify();
        }
        candidate.alternatives = file.own_bundle();
        if (candidate.alternatives && scrutiny.verify) {
            candidate.alternatives->verify(file.bytes());
        }
        candidate.damaged = false;
        candidate.estimate_ms = blobs.size() == 1 ? blobs[0].estimate_ms : std::nullopt;
        for (const Blob& blob : blobs) {
            for (std::string& note : blob.notes(scrutiny)) {
                if (std::count(candidate.notes.begin(), candidate.notes.end(), note) == 0) {
                    candidate.notes.push_back(std::move(note));
                }
            }
            candidate.host_executed = candidate.host_executed || blob.is_host_executed;
            candidate.member_estimates.push_back(blob.estimate_ms);
            take_descriptor(candidate, candidate.alternatives
                                           ? candidate.alternatives->members[candidate.needs.size()].needs.text()
                                           : blob.descriptor);
        }
    } catch (const Error& error) {
        candidate.fixed = Judgement::unreadable(error);
        candidate.damaged = candidate.damaged && !error.summary().ends_with("is not supported.");
    }
    return candidate;
}

Candidate Candidate::from_requirements(const std::string& text) {
    Candidate candidate{.name = std::string(trim(text))};
    try {
        const Requirements needs = candidate.name.empty() ? Requirements() : Requirements::parse(text);
        take_descriptor(candidate, needs.descriptor);
        if (needs.needs_weights) {
            candidate.notes.emplace_back(kWeightsNote);
        }
    } catch (const Error& error) {
        candidate.fixed = Judgement::unreadable(error);
    }
    return candidate;
}

Judgement Candidate::judge_on(const Profile& machine) const {
    if (!machine.driver) {
        return Judgement::unsupported({"device", "an NPU with a driver", "none", "install the NPU driver."});
    }
    Judgement judgement =
        alternatives && !fixed ? judge_alternatives(*alternatives, machine) : fixed.value_or(Judgement());
    for (auto member = needs.begin(); !alternatives && member != needs.end() && judgement.verdict == Verdict::Supported;
         ++member) {
        judgement = judge(*member, machine.facts());
    }
    judgement.notes.insert(judgement.notes.end(), notes.begin(), notes.end());
    return judgement;
}

std::optional<std::size_t> Candidate::member_for(const Profile& machine) const {
    if (fixed || !alternatives) {
        return fixed ? std::nullopt : std::optional<std::size_t>(0);
    }
    const RankedMember best = rank_members(*alternatives, machine.facts())[0];
    return best.judgement.verdict == Verdict::Supported ? std::optional(best.index) : std::nullopt;
}

std::string Candidate::member_name_for(const Profile& machine) const {
    if (!alternatives || judge_on(machine).verdict != Verdict::Supported) {
        return {};
    }
    const auto member = member_for(machine);
    return member ? alternatives->members[*member].requirements : kPortableMember;
}

std::optional<double> Candidate::estimate_for(const Profile& machine) const {
    const auto member = alternatives ? member_for(machine) : std::nullopt;
    return member ? member_estimates[*member] : estimate_ms;
}

bool Candidate::is_virtual() const {
    return std::any_of(needs.begin(), needs.end(), [](const Descriptor& each) { return each.is_virtual; });
}

std::vector<fs::path> find_blobs(const std::vector<fs::path>& paths) {
    std::vector<fs::path> blobs;
    for (const fs::path& path : paths) {
        std::error_code ignored;
        if (!fs::is_directory(path, ignored)) {
            blobs.push_back(path);
            continue;
        }
        const std::size_t before = blobs.size();
        for (const fs::path& found : files_under<fs::recursive_directory_iterator>(path)) {
            // A damaged blob should show up; another device's cache entry should not.
            if (const BlobFile file(found);
                file.looks_like_npu() || (found.extension() == ".blob" && !file.is_cache_entry())) {
                blobs.push_back(found);
            }
        }
        if (blobs.size() == before) {
            throw Error(fmt::format("The folder {} holds no NPU blob.", quote(path.string())), {}, "check the path.");
        }
    }
    return blobs;
}

Selection::Selection(const std::vector<Candidate>& candidates, const std::vector<Profile>& machines)
    : best(machines.size()) {
    for (const Candidate& candidate : candidates) {
        for (std::size_t index = 0; index < machines.size(); ++index) {
            if (!candidate.fixed &&
                (best[index] == nullptr ||
                 merit_on(candidate, machines[index]) > merit_on(*best[index], machines[index])) &&
                candidate.judge_on(machines[index]).verdict == Verdict::Supported) {
                best[index] = &candidate;
            }
        }
    }
    ok = std::count(best.begin(), best.end(), nullptr) == 0 &&
         std::none_of(candidates.begin(), candidates.end(), [](const Candidate& each) { return each.damaged; });
}

void write_check_json(std::ostream& out, const std::vector<Candidate>& candidates, const std::vector<Profile>& machines,
                      const Selection& selection) {
    Json choices = Json::array();
    for (std::size_t index = 0; index < machines.size(); ++index) {
        const Candidate* best = selection.best[index];
        choices.push_back({{"name", machines[index].name},
                           {"best", best != nullptr ? Json(best->name) : Json()},
                           {"member", text_or_null(best != nullptr ? best->member_name_for(machines[index]) : "")}});
    }
    out << fmt::format(R"({{"ok": {}, "machines": {}, "blobs": [)", selection.ok, json_text(choices));
    for (const Candidate& candidate : candidates) {
        Json blob{{"name", candidate.name},
                  {"raw", candidate.raw},
                  {"virtual", candidate.is_virtual()},
                  {"estimate_ms", or_null(candidate.estimate_ms)},
                  {"results", Json::array()}};
        for (const Profile& machine : machines) {
            Json& result = blob["results"].emplace_back(judgement_json(candidate.judge_on(machine)));
            result["machine"] = machine.name;
            result["member"] = text_or_null(candidate.member_name_for(machine));
        }
        out << (&candidate == candidates.data() ? "" : ", ") << json_text(blob);
    }
    out << "]}\n";
}

Json examine_cache(const fs::path& folder, const std::optional<Profile>& machine, bool prune) {
    Json entries = Json::array();
    for (const fs::path& path : files_under<fs::directory_iterator>(folder)) {
        if (path.extension() != ".blob") {
            continue;
        }
        const BlobFile file(path);
        if (!file.is_cache_entry() || !file.looks_like_npu()) {
            continue;
        }
        const Candidate candidate = Candidate::from_file(path, {.verify = true});
        const Judgement unjudged{Verdict::NotApplicable,
                                 {{"device", "a machine to be judged on", "no NPU", "pass --profile."}}};
        const Judgement judgement = machine ? candidate.judge_on(*machine) : candidate.fixed.value_or(unjudged);
        // What OpenNPU merely does not support may be just what Intel's plugin wants to find.
        const bool stale = candidate.is_understood &&
                           (candidate.damaged || (!candidate.fixed && judgement.verdict == Verdict::Unsupported));
        std::error_code failure;
        const bool pruned = prune && stale && fs::remove(path, failure);
        if (failure) {
            throw Error(fmt::format("{} was not deleted.", quote(path.string())), failure.message() + ".",
                        "check the folder's permissions.");
        }
        Json entry{{"file", path.string()}, {"model_name", text_or_null(candidate.model_name)},
                   {"size", file.size()},   {"virtual", candidate.is_virtual()},
                   {"stale", stale},        {"pruned", pruned}};
        entry.update(judgement_json(judgement));
        entries.push_back(std::move(entry));
    }
    return {{"machine", machine ? Json(machine->name) : Json()}, {"entries", std::move(entries)}};
}

}  // namespace opennpu
