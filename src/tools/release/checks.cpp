#include "tools/release/checks.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "tools/blobs/coverage.hpp"
#include "tools/models/findings.hpp"
#include "tools/terminal/coverage_rows.hpp"

namespace opennpu::cli {
namespace {

class Checks {
public:
    /// `passes` is true, false, or null for what could not be judged.
    void add(const std::string& name, const Json& passes, const std::string& message) {
        const char* judged = passes == true ? "passed" : "failed";
        list.push_back({{"name", name}, {"status", passes.is_null() ? "not judged" : judged}, {"message", message}});
    }

    Json list = Json::array();
};

void check_build(const Json& build, Checks& checks) {
    if (!build["error"].is_null()) {
        checks.add("compile", false, build["error"]);
    }
    for (const Json& member : build["members"]) {
        const bool has_compiled = member["error"].is_null();
        checks.add(fmt::format("compile {} for {}", plain(member["shape"]), plain(member["platform"])), has_compiled,
                   has_compiled ? member["requirements"] : member["error"]);
    }
}

void check_coverage(const Json& fleet, Checks& checks) {
    constexpr std::size_t kMostReasons = 5;
    std::vector<std::string> lines{
        fmt::format("{} of {} laptops run it.", laptops_that_run(fleet), plain(fleet["laptops"]))};
    for (const Obstacle& obstacle : obstacles_in(fleet)) {
        if (lines.size() <= kMostReasons) {
            lines.push_back(obstacle.text());
        }
    }
    checks.add("fleet", reaches_all(fleet), join(lines, "\n"));
}

void check_run(const ManifestModel& model, const Json& run, Checks& checks) {
    const std::string name = plain(run["name"]);
    std::vector<std::string> failing;
    std::vector<std::string> others;
    for (const Json& finding : run["findings"]) {
        // Seeded values are not the user's, so an overflow with them is worth knowing and proves nothing.
        const bool fails = run["samples"] != 0 && is_failing(finding, /*were_outputs_compared=*/true);
        (fails ? failing : others).push_back(finding["message"]);
    }
    const bool passes = failing.empty();
    failing.insert(failing.end(), others.begin(), others.end());
    failing.erase(std::unique(failing.begin(), failing.end()), failing.end());
    checks.add("run " + name, passes, failing.empty() ? "It runs on the virtual NPU." : join(failing, "\n"));
    if (run["samples"] == 0) {
        checks.add("accuracy " + name, nullptr, "No sample has this shape, so it ran only on seeded values.");
    }
    for (const Json& output : run["outputs"]) {
        for (const Json& verdict : judge_accuracy(output, model.limits)) {
            checks.add(fmt::format("{} of {} {}", plain(verdict["metric"]), plain(output["name"]), name),
                       verdict["passes"], plain(verdict["message"]) + ".");
        }
    }
}

void check_estimates(const Json& build, double budget, Checks& checks) {
    const Json* slowest = nullptr;
    bool knows_all = true;
    for (const Json& member : build["members"]) {
        const bool is_known = member.contains("estimate_ms") && !member["estimate_ms"].is_null();
        knows_all = knows_all && is_known;
        slowest =
            is_known && (slowest == nullptr || member["estimate_ms"] > (*slowest)["estimate_ms"]) ? &member : slowest;
    }
    if (slowest == nullptr || (!knows_all && (*slowest)["estimate_ms"] <= budget)) {
        checks.add("budget estimate_ms", nullptr, "A member has no estimate. Only Intel's compiler gives one.");
        return;
    }
    const double estimate = (*slowest)["estimate_ms"];
    checks.add("budget estimate_ms", estimate <= budget,
               fmt::format("The compiler estimates {:.4g} ms for {} on platform {}, and the budget is {}.", estimate,
                           plain((*slowest)["shape"]), plain((*slowest)["platform"]), budget));
}

void check_budget(const Budget& budget, const Json& entry, Checks& checks) {
    const Json& fleet = entry["fleet"];
    if (budget.size_mib) {
        const double size = entry["build"]["size"].get<double>() / (1U << 20U);
        checks.add("budget size_mib", size <= *budget.size_mib,
                   fmt::format("The bundle has {:.4g} MiB, and the budget is {}.", size, *budget.size_mib));
    }
    if (budget.estimate_ms) {
        check_estimates(entry["build"], *budget.estimate_ms, checks);
    }
    if (budget.precompiled) {
        const double share = share_with(fleet, "precompiled");
        checks.add("budget precompiled", share >= *budget.precompiled,
                   fmt::format("{} of {} laptops get a precompiled member, and {:g}% must.{}",
                               plain(fleet["precompiled"]), plain(fleet["laptops"]), *budget.precompiled * 100,
                               fleet["advice"].is_null() ? "" : " " + plain(fleet["advice"]["message"])));
    }
}

}  // namespace

Json checks_of(const ManifestModel& model, const Json& entry) {
    Checks checks;
    check_build(entry["build"], checks);
    if (entry["build"]["bundle"].is_null()) {
        checks.add("bundle", false,
                   fmt::format("No bundle was made, so nothing else is judged. If the folder has {}.bundle, that is of "
                               "an earlier release.",
                               model.name));
        return checks.list;
    }
    check_coverage(entry["fleet"], checks);
    const Json& accuracy = entry["accuracy"];
    for (const Json& run : accuracy["runs"]) {
        check_run(model, run, checks);
    }
    if (!accuracy["error"].is_null()) {
        checks.add("run", false, accuracy["error"]);
    }
    check_budget(model.budget, entry, checks);
    return checks.list;
}

}  // namespace opennpu::cli
