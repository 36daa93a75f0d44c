// How far a result lies from the one that is expected.
#pragma once

#include <openvino/runtime/tensor.hpp>
#include <span>

namespace opennpu {

inline constexpr float kLargestHalf = 65504;
/// A value this low is meant as "the minimum", as in a mask, and not as a number.
inline constexpr float kStandsForMinimum = -1e9F;

/// The relative differences up to which a result of 16-bit, or of 32-bit, arithmetic counts as right.
inline constexpr double kHalfTolerance = 3e-2;
inline constexpr double kFullTolerance = 1e-3;
/// Some sound models magnify the rounding of f16, as wav2vec2 does. No result is right that is further off than this.
inline constexpr double kLargestHalfTolerance = 0.1;

std::vector<double> values_of(const ov::Tensor& tensor);

struct Difference {
    /// The length of the error over the length of the expected values. It is at least a tenth of the largest error over
    /// the largest value, so that a few wrong elements do not vanish among many right ones. It has no unit.
    double relative = 0;
    /// The largest error.
    double absolute = 0;
};

/// Infinite where only one side is infinite or NaN. A mask's minimum matches that of another type, and is left out,
/// since every other error would be nothing beside it. Both have the same number of values.
Difference difference_of(std::span<const double> actual, std::span<const double> expected);

}  // namespace opennpu
