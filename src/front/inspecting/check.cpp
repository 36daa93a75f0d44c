#include "front/inspecting/check.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compat/judgement_json.hpp"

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

/// Among blobs that run: a real one before a virtual one, then more tiles, then a newer compiler.
auto merit(const Candidate& candidate) {
    return std::tuple(!candidate.is_virtual(), candidate.needs[0].tiles, candidate.needs[0].compiler);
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

Candidate Candidate::from_file(const fs::path& path, bool verify) {
    const BlobFile file(path);
    Candidate candidate{.name = path.string(), .damaged = true};
    try {
        candidate.is_understood = file.starts_with_payload();
        const std::vector<Blob> blobs = file.read();
        candidate.is_understood = file.bundle_kind() == nullptr;
        for (const Blob& blob : verify ? std::span(blobs) : std::span<const Blob>()) {
            blob.verify();
        }
        candidate.damaged = false;
        candidate.raw = !blobs[0].container;
        for (const Blob& blob : blobs) {
            if (blob.container) {
                blob.container->metadata.require_runnable();
            }
            take_descriptor(candidate, blob.descriptor);
        }
    } catch (const Error& error) {
        candidate.fixed = Judgement::unreadable(error);
        candidate.damaged = candidate.damaged && !error.summary().ends_with("is not supported.");
    }
    return candidate;
}

Candidate Candidate::from_requirements(const std::string& text) {
    Candidate candidate{.name = text};
    try {
        take_descriptor(candidate, text.empty() ? "" : descriptor_in(text));
    } catch (const Error& error) {
        candidate.fixed = Judgement::unreadable(error);
    }
    return candidate;
}

Judgement Candidate::judge_on(const Profile& machine) const {
    if (!machine.driver) {
        return Judgement::unsupported({"device", "an NPU with a driver", "none", "install the NPU driver."});
    }
    Judgement judgement = fixed.value_or(Judgement());
    for (auto member = needs.begin(); member != needs.end() && judgement.verdict == Verdict::Supported; ++member) {
        judgement = judge(*member, machine.facts());
    }
    return judgement;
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
            if (!candidate.fixed && (best[index] == nullptr || merit(candidate) > merit(*best[index])) &&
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
        choices.push_back({{"name", machines[index].name}, {"best", best != nullptr ? Json(best->name) : Json()}});
    }
    out << fmt::format(R"({{"ok": {}, "machines": {}, "blobs": [)", selection.ok, json_text(choices));
    for (const Candidate& candidate : candidates) {
        Json blob{{"name", candidate.name},
                  {"raw", candidate.raw},
                  {"virtual", candidate.is_virtual()},
                  {"results", Json::array()}};
        for (const Profile& machine : machines) {
            blob["results"].emplace_back(judgement_json(candidate.judge_on(machine)))["machine"] = machine.name;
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
        const Candidate candidate = Candidate::from_file(path, /*verify=*/true);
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
        Json entry{{"file", path.string()},
                   {"size", file.size()},
                   {"virtual", candidate.is_virtual()},
                   {"stale", stale},
                   {"pruned", pruned}};
        entry.update(judgement_json(judgement));
        entries.push_back(std::move(entry));
    }
    return {{"machine", machine ? Json(machine->name) : Json()}, {"entries", std::move(entries)}};
}

}  // namespace opennpu
