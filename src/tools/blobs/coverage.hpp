// How much of a fleet a model reaches, in laptops. `check --fleet` and `release` share it. docs/fleets.md lists the
// fields of the JSON.
#pragma once

#include "base/json.hpp"
#include "compat/fleet.hpp"
#include "tools/blobs/candidate.hpp"

namespace opennpu {

/// What can become of a model on a laptop, the best first, as a key in JSON and as words that follow a count.
struct OutcomeName {
    const char* key;
    const char* words;
};
inline constexpr std::array<OutcomeName, 4> kOutcomes{{{"precompiled", "get a precompiled member"},
                                                       {"compiles", "compile the portable model"},
                                                       {"not_judged", "cannot be judged"},
                                                       {"fails", "fail"}}};

/// An object with `outcome`, `why`, `hint`, `requirement` and `borrowed`.
Json outcome_json(const Assessment& assessment);
/// The outcome on a machine that has no profile.
Json outcome_without_profile(const FleetMachine& machine);

/// Counts the laptops, and works out which further compile would help most. `outcomes` has one for each machine.
Json coverage_json(const std::vector<FleetMachine>& machines, const std::vector<Json>& outcomes);
/// The coverage of several models together, in which each laptop counts with its worst outcome. It has no advice.
/// Each of `models` has its own coverage as `fleet`.
Json worst_coverage(const std::vector<FleetMachine>& machines, const Json& models);

inline std::uint64_t laptops_that_run(const Json& coverage) {
    return coverage["precompiled"].get<std::uint64_t>() + coverage["compiles"].get<std::uint64_t>();
}
/// Whether every laptop runs the model.
inline bool reaches_all(const Json& coverage) { return coverage["laptops"] == laptops_that_run(coverage); }
/// The share of the laptops that have the outcome `key`, from 0 to 1.
double share_with(const Json& coverage, const char* key);

}  // namespace opennpu
