#include "tools/blobs/coverage.hpp"

#include <fmt/core.h>

#include "compat/platforms.hpp"

namespace opennpu {
namespace {

std::size_t rank_of_outcome(const Json& outcome) {
    const auto is_it = [&](const OutcomeName& name) { return outcome["outcome"] == name.key; };
    return std::ranges::find_if(kOutcomes, is_it) - kOutcomes.begin();
}

Json counted(const std::vector<FleetMachine>& machines, const std::vector<Json>& outcomes) {
    std::array<std::uint64_t, kOutcomes.size()> counts{};
    std::uint64_t all = 0;
    std::uint64_t on_borrowed_figures = 0;
    Json rows = Json::array();
    for (std::size_t index = 0; index < machines.size(); ++index) {
        const std::uint64_t laptops = machines[index].laptops;
        Json& row = rows.emplace_back(outcomes[index]);
        row.update({{"name", machines[index].name}, {"laptops", laptops}});
        all += laptops;
        counts.at(rank_of_outcome(row)) += laptops;
        on_borrowed_figures += row["borrowed"] == true ? laptops : 0;
    }
    Json coverage{{"laptops", all}};
    for (std::size_t rank = 0; rank < kOutcomes.size(); ++rank) {
        coverage[kOutcomes[rank].key] = counts[rank];
    }
    coverage.update({{"on_borrowed_figures", on_borrowed_figures}, {"advice", nullptr}, {"machines", std::move(rows)}});
    return coverage;
}

/// A compile that would give a machine a member of its own.
struct FurtherCompile {
    Descriptor needs;
    /// The machine whose driver has to make it. Empty if Intel's current compiler can, anywhere.
    std::string on_machine;
    std::uint64_t laptops = 0;
};

/// Intel's current compiler writes fixed versions of the blob's format. For a driver that is older than those, only
/// its own compiler is known to write what it loads.
FurtherCompile compile_for(const Profile& machine, const Architecture& target) {
    FurtherCompile compile{{.platform = std::string(target.name),
                            .tiles = std::min(target.usual_tiles, machine.tiles),
                            .elf = target.elf,
                            .mapped_inference = target.mapped_inference}};
    if (judge(compile.needs, machine.facts()).verdict != Verdict::Supported) {
        compile.needs.elf = machine.driver.value().elf;
        compile.needs.mapped_inference = machine.driver->mapped_inference;
        compile.on_machine = machine.name;
    }
    return compile;
}

Json advice_json(const FurtherCompile& compile) {
    const std::uint32_t tiles = compile.needs.tiles.value();
    const bool has_usual_tiles = tiles == architecture_like(compile.needs.platform).usual_tiles;
    return {{"platform", compile.needs.platform},
            {"tiles", tiles},
            {"on_machine", text_or_null(compile.on_machine)},
            {"laptops", compile.laptops},
            {"message",
             fmt::format("One more compile, for platform {}{}{}, would give {} more laptop{} a precompiled member.",
                         compile.needs.platform, has_usual_tiles ? "" : fmt::format(" with NPU_TILES={}", tiles),
                         compile.on_machine.empty() ? "" : " with NPU_COMPILER_TYPE=DRIVER on a " + compile.on_machine,
                         compile.laptops, compile.laptops == 1 ? "" : "s")}};
}

Json best_further_compile(const std::vector<FleetMachine>& machines, const std::vector<Json>& outcomes) {
    std::vector<std::pair<MachineFacts, std::uint64_t>> lacking;
    std::map<std::string, FurtherCompile> compiles;
    for (std::size_t index = 0; index < machines.size(); ++index) {
        const std::optional<Profile>& profile = machines[index].profile;
        const Architecture* target = profile ? find_architecture(architecture_of(profile->pci_id)) : nullptr;
        if (target != nullptr && profile->driver && outcomes[index]["outcome"] != "precompiled" &&
            outcomes[index]["requirement"] != "memory") {
            lacking.emplace_back(profile->facts(), machines[index].laptops);
            const FurtherCompile compile = compile_for(*profile, *target);
            compiles.try_emplace(compile.needs.text(), compile);
        }
    }
    FurtherCompile best;
    const auto worth = [](const FurtherCompile& compile) {
        return std::tuple(compile.laptops, compile.on_machine.empty(), compile.needs.tiles);
    };
    for (auto& [text, compile] : compiles) {
        for (const auto& [facts, laptops] : lacking) {
            compile.laptops += judge(compile.needs, facts).verdict == Verdict::Supported ? laptops : 0;
        }
        best = worth(compile) > worth(best) ? compile : best;
    }
    return best.laptops != 0 ? advice_json(best) : Json();
}

}  // namespace

Json outcome_json(const Assessment& assessment) {
    const Judgement& judgement = assessment.judgement;
    const char* if_supported = assessment.member ? "precompiled" : "compiles";
    const char* otherwise = judgement.verdict == Verdict::Unsupported ? "fails" : "not_judged";
    const bool has_reason = !judgement.reasons.empty();
    return {{"outcome", assessment.is_supported() ? if_supported : otherwise},
            {"why", has_reason ? Json(judgement.reasons[0].text() + ".") : Json()},
            {"hint", text_or_null(judgement.hint())},
            {"requirement", has_reason ? Json(judgement.reasons[0].requirement) : Json()},
            {"borrowed", !assessment.borrowed.empty()}};
}

Json outcome_without_profile(const FleetMachine& machine) {
    return {{"outcome", "not_judged"},
            {"why", machine.obstacle},
            {"hint", machine.remedy},
            {"requirement", "profile"},
            {"borrowed", false}};
}

Json coverage_json(const std::vector<FleetMachine>& machines, const std::vector<Json>& outcomes) {
    Json coverage = counted(machines, outcomes);
    coverage["advice"] = best_further_compile(machines, outcomes);
    return coverage;
}

Json worst_coverage(const std::vector<FleetMachine>& machines, const Json& models) {
    std::vector<Json> worst;
    for (std::size_t index = 0; index < machines.size(); ++index) {
        const auto fares_better = [&](const Json& one, const Json& other) {
            return rank_of_outcome(one["fleet"]["machines"][index]) <
                   rank_of_outcome(other["fleet"]["machines"][index]);
        };
        worst.push_back((*std::max_element(models.begin(), models.end(), fares_better))["fleet"]["machines"][index]);
        worst.back().erase("key");
    }
    return counted(machines, worst);
}

double share_with(const Json& coverage, const char* key) {
    return coverage.at(key).get<double>() / coverage.at("laptops").get<double>();
}

}  // namespace opennpu
