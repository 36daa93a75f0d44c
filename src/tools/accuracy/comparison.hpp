#pragma once

#include <openvino/runtime/core.hpp>

namespace opennpu {

/// How far an output may differ: `usual`, or twice what f16's rounding alone does to it, but never more than `most`.
struct Tolerance {
    double usual;
    double most;
};

struct Comparison {
    /// The relative `Difference`. A place that a TopK chose is right or wrong, so a wrong one counts as 1.
    double difference;
    double tolerance;

    bool matches() const { return difference <= tolerance; }
};

/// Compares each of `outputs` with what the model's `Reference` gives for `inputs`. An element may follow any choice
/// among tied scores. Throws `Error` if the model has other ports.
std::vector<Comparison> compare_with_reference(ov::Core& core, const ov::Model& model, const ov::TensorVector& inputs,
                                               const ov::TensorVector& outputs, Tolerance tolerance);

}  // namespace opennpu
