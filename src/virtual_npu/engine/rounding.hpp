// Rounding to 16-bit reals: to the nearest, with ties to even, and to infinity past the largest. Every x86-64 processor
// gives the same results.
#pragma once

#include <span>

#include "openvino/model/difference.hpp"

namespace opennpu::engine {

/// From this size on a value becomes infinite.
inline constexpr float kOverflowsHalf = 65520;
/// Below this size f16 has fewer than its 11 bits.
inline constexpr float kSmallestNormalHalf = 0x1p-14F;
/// Up to this size a value becomes zero.
inline constexpr float kVanishesInHalf = 0x1p-25F;

/// The sizes of some values before they were rounded.
struct Extremes {
    /// NaN if one of them is.
    float largest;
    /// Zeros do not count, unless there is nothing else.
    float smallest;

    bool is_in_range() const { return largest < kOverflowsHalf; }
    bool has_vanished() const { return smallest > 0 && smallest <= kVanishesInHalf; }
};

float round_to_half(float value);
Extremes round_to_half(std::span<const float> values, float* rounded);

}  // namespace opennpu::engine
