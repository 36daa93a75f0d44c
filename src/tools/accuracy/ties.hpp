// Where a model chooses among tied scores, more than one result is right. This lets the reference try the others.
#pragma once

#include <openvino/core/node.hpp>
#include <optional>

namespace opennpu {

/// Controls how one TopK, or one comparison of real numbers, breaks ties. Change it only between inferences.
struct TieBreaker {
    /// Scores are tied if they differ by at most this share of their size.
    double tolerance = 0;
    /// If this is set, each rank of a TopK goes to the score that many ranks further on, provided that the two are
    /// tied. With a step of 0, a comparison gives the opposite answer for tied operands.
    std::optional<std::int64_t> step;
    /// Whether an inference has found a tie for `step` since this was last cleared.
    bool has_found_tie = false;
};

/// Inserts an operation after `node` that obeys the returned `TieBreaker`. Returns null if the node makes no choice.
std::shared_ptr<TieBreaker> vary_choice(const std::shared_ptr<ov::Node>& node, double tolerance);

}  // namespace opennpu
