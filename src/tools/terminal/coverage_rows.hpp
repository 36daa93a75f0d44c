// How `check --fleet` and `release` show a model's coverage of a fleet.
#pragma once

#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {

/// The laptops that do not run a model for one and the same reason.
struct Obstacle {
    std::string outcome;
    std::string why;
    std::string hint;
    std::uint64_t laptops = 0;
    /// The most common of their machines, and how many kinds there are.
    std::string machines;

    /// Two lines, of which the second is the hint.
    std::string text() const;
};

/// Those of the most laptops first. `coverage` is that of tools/blobs/coverage.hpp.
std::vector<Obstacle> obstacles_in(const nlohmann::ordered_json& coverage);

void print_coverage(const nlohmann::ordered_json& coverage);

}  // namespace opennpu::cli
