// The limits of f16, the type in which an NPU computes.
#pragma once

namespace opennpu {

/// The largest finite value.
inline constexpr float kLargestHalf = 65504;
/// From this size on, a value is rounded to infinity.
inline constexpr float kOverflowsHalf = 65520;
/// Below this size, f16 has fewer than its 11 bits.
inline constexpr float kSmallestNormalHalf = 0x1p-14F;
/// Up to this size, a value is rounded to zero.
inline constexpr float kVanishesInHalf = 0x1p-25F;

}  // namespace opennpu
