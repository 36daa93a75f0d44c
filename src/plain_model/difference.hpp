// Measures how far a result lies from the expected one, and says how far is still right.
#pragma once

#include <span>

#include "base/half.hpp"

namespace opennpu {

/// A value this low, as in an attention mask, stands for the lowest that its type has. Its exact size does not matter.
inline constexpr float kStandsForMinimum = -1e9F;

/// The relative differences up to which a result of 16-bit, or of 32-bit, arithmetic counts as right.
inline constexpr double kHalfTolerance = 3e-2;
inline constexpr double kFullTolerance = 1e-3;
/// Some correct models, such as wav2vec2, magnify the rounding of f16. A result beyond this is wrong even for them.
inline constexpr double kLargestHalfTolerance = 0.1;

struct Difference {
    /// The Euclidean length of the error divided by that of the expected values. It is at least a tenth of the largest
    /// error divided by the largest value, so that a few wrong elements do not vanish among many right ones.
    double relative = 0;
    /// The largest error.
    double absolute = 0;
    /// The ratio of the two lengths alone, and the cosine between the two lists. Neither has a meaning unless
    /// `absolute` is finite.
    double euclidean = 0;
    double cosine = 1;
};

/// Compares two lists of the same length. The difference is infinite where only one side is infinite or NaN. Elements
/// where both sides stand for the minimum are skipped, since their size would hide every other error.
Difference difference_of(std::span<const double> actual, std::span<const double> expected);

}  // namespace opennpu
