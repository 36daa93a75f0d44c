// Whether the outputs of an inference are right, judged against the CPU plugin.
#pragma once

#include <vector>

// Only declared, so that a file which merely prints a `Comparison` is not built for each family of OpenVINO.
namespace ov {
class Model;
class Tensor;
}  // namespace ov

namespace opennpu {

/// An output may differ by `usual`, or by twice what the rounding of f16 alone does to it, but never by more than
/// `most`.
struct Tolerance {
    double usual;
    double most;
};

struct Comparison {
    /// The relative `Difference`. An index that a TopK chose is either right or wrong, so a wrong one counts as 1.
    double difference;
    double tolerance;

    bool matches() const { return difference <= tolerance; }
};

/// Compares each of `outputs` with what the model's `Reference` gives for `inputs`. An element may follow any choice
/// among tied scores, and the search for that choice can take 30 seconds. Throws `Error` if the model has other ports.
std::vector<Comparison> compare_with_reference(const ov::Model& model, const std::vector<ov::Tensor>& inputs,
                                               const std::vector<ov::Tensor>& outputs, Tolerance tolerance);

}  // namespace opennpu
