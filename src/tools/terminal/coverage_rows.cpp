#include "tools/terminal/coverage_rows.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "formats/model_report.hpp"
#include "tools/blobs/coverage.hpp"

namespace opennpu::cli {

std::string Obstacle::text() const {
    const char* failing = laptops == 1 ? "fails" : "fail";
    return fmt::format("{} {} ({}): {}\n  Hint: {}", laptops, outcome == "fails" ? failing : "cannot be judged",
                       machines, why, hint);
}

std::vector<Obstacle> obstacles_in(const Json& coverage) {
    std::map<std::string, std::vector<const Json*>> by_reason;
    for (const Json& machine : coverage["machines"]) {
        if (!machine["why"].is_null()) {
            by_reason[machine["why"]].push_back(&machine);
        }
    }
    std::vector<Obstacle> obstacles;
    for (const auto& [why, machines] : by_reason) {
        const Json& first = *machines[0];
        Obstacle& obstacle = obstacles.emplace_back(Obstacle{first["outcome"], why, plain(first["hint"])});
        obstacle.machines =
            plain(first["name"]) + (machines.size() > 1 ? fmt::format(" and {} more", machines.size() - 1) : "");
        for (const Json* machine : machines) {
            obstacle.laptops += (*machine)["laptops"].get<std::uint64_t>();
        }
    }
    std::ranges::stable_sort(obstacles, std::greater(), &Obstacle::laptops);
    return obstacles;
}

void print_coverage(const Json& coverage) {
    constexpr std::size_t kMostReasons = 10;
    std::vector<Row> rows{heading({"LAPTOPS", "SHARE", "OUTCOME"})};
    for (const auto& [key, words] : kOutcomes) {
        const bool is_bad = has_word("fails not_judged", key) && coverage[key] != 0;
        if (coverage[key] != 0 || std::string_view(key) != "not_judged") {
            rows.push_back({plain(coverage[key]),
                            share_text(share_with(coverage, key)),
                            {words, is_bad ? Tone::Bad : Tone::Plain}});
        }
    }
    print_table(rows);
    const std::vector<Obstacle> obstacles = obstacles_in(coverage);
    for (const Obstacle& obstacle : std::span(obstacles).first(std::min(obstacles.size(), kMostReasons))) {
        print_line("\n" + obstacle.text());
    }
    if (obstacles.size() > kMostReasons) {
        print_line(fmt::format("\nThere are {} more reasons, which --json lists.", obstacles.size() - kMostReasons));
    }
    if (coverage["on_borrowed_figures"] != 0) {
        print_line(fmt::format("\nNote: for {} of the laptops, the verdict rests on borrowed figures of the driver.",
                               plain(coverage["on_borrowed_figures"])));
    }
    if (!coverage["advice"].is_null()) {
        print_line("\n" + plain(coverage["advice"]["message"]));
    }
}

}  // namespace opennpu::cli
