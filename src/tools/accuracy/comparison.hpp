// Whether the outputs of an inference are right, judged against the CPU plugin.
#pragma once

#include <string>
#include <vector>

#include "tools/accuracy/closeness.hpp"

// Only declared, so that a file which merely prints a `Comparison` is not built for each family of OpenVINO.
namespace ov {
class Tensor;
}  // namespace ov

namespace opennpu {

class Reference;

/// An output may differ by `usual`, or by twice what the rounding of f16 alone does to it, but never by more than
/// `most`.
struct Tolerance {
    double usual;
    double most;

    /// The default on a virtual NPU, or on hardware if `profile` is empty. Throws `Error` for a bad profile.
    static Tolerance on(const std::string& profile);
};

struct Comparison {
    /// The relative `Difference`. An index that a TopK chose is either right or wrong, so a wrong one counts as 1.
    double difference;
    double tolerance;
    /// Unlike the difference, this knows nothing of ties.
    Closeness closeness;

    bool matches() const { return difference <= tolerance; }
};

/// Compares each of `outputs` with what the reference gives for `inputs`. An element may follow any choice among tied
/// scores, and the search for that choice can take 30 seconds. It is made only for the outputs that are marked in
/// `needs_difference`. Throws `Error` if the reference has other ports.
std::vector<Comparison> compare_with_reference(Reference& reference, const std::vector<ov::Tensor>& inputs,
                                               const std::vector<ov::Tensor>& outputs, Tolerance tolerance,
                                               const std::vector<bool>& needs_difference);

/// Compares an output with a result that the user has given. Integers of 32 bits or more are taken for indices.
Comparison compare_with_given(const ov::Tensor& output, const ov::Tensor& expected, double tolerance);

/// The size of the last axis that is not 1, along which the scores of an output lie.
std::size_t scores_in_a_row(const std::vector<std::size_t>& shape);

}  // namespace opennpu
