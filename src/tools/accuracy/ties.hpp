// Where a model chooses among scores that are tied, more than one choice is right.
#pragma once

#include <openvino/core/node.hpp>
#include <optional>

namespace opennpu {

/// A TopK or a comparison of reals, whose result can be changed among ties.
struct Choice {
    /// Scores are tied if they differ by at most this share of their size.
    double tolerance = 0;
    /// If set, each place of a TopK is taken by the score that many ranks further on, if the two are tied. A comparison
    /// gives the opposite for tied operands in step 0.
    std::optional<std::int64_t> step;
    /// Whether an inference has found a tie for `step` since this was last cleared.
    bool has_found_tie = false;
};

/// Puts an operation behind the node's choice which follows the result's `step`. Null if the node makes no choice.
std::shared_ptr<Choice> vary_choice(const std::shared_ptr<ov::Node>& node, double tolerance);

}  // namespace opennpu
