#include "virtual_npu/engine/rounding.hpp"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace opennpu::engine {
namespace {

constexpr std::uint32_t kSizeBits = 0x7FFFFFFF;
constexpr std::uint32_t kExponentBits = 0x7F800000;

/// Sizes are compared by their bits, in which NaN is the largest. One less than zero wraps, and is never the smallest.
struct SizeBits {
    std::uint32_t largest = 0;
    std::uint32_t below_smallest = ~0U;
};

// NOLINTBEGIN(portability-simd-intrinsics): the plugin is for x86-64 alone.
/// With the processor's own conversion, eight at a time. Returns how many it did.
[[gnu::target("avx2,f16c")]] std::size_t round_with_f16c(std::span<const float> values, float* rounded,
                                                         SizeBits& sizes) {
    __m256i largest = _mm256_setzero_si256();
    __m256i below_smallest = _mm256_set1_epi32(-1);
    std::size_t done = 0;
    for (; done + 8 <= values.size(); done += 8) {
        const __m256 eight = _mm256_loadu_ps(&values[done]);
        const __m256i size = _mm256_and_si256(_mm256_castps_si256(eight), _mm256_set1_epi32(kSizeBits));
        largest = _mm256_max_epu32(largest, size);
        below_smallest = _mm256_min_epu32(below_smallest, _mm256_sub_epi32(size, _mm256_set1_epi32(1)));
        _mm256_storeu_ps(rounded + done, _mm256_cvtph_ps(_mm256_cvtps_ph(eight, _MM_FROUND_TO_NEAREST_INT)));
    }
    std::array<std::uint32_t, 8> lanes{};
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(lanes.data()), largest);
    sizes.largest = std::ranges::max(lanes);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(lanes.data()), below_smallest);
    sizes.below_smallest = std::ranges::min(lanes);
    return done;
}
// NOLINTEND(portability-simd-intrinsics)

}  // namespace

float round_to_half(float value) {
    // Adding 2^13 times a value's power of two leaves it the 11 bits of a half.
    const auto power = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & kExponentBits);
    const float shift = std::clamp(power, kSmallestNormalHalf, 0x1p16F) * 0x1p13F;
    const float size = (std::abs(value) + shift) - shift;
    return std::copysign(size > kLargestHalf ? INFINITY : size, value);
}

Extremes round_to_half(std::span<const float> values, float* rounded) {
    SizeBits sizes;
    const bool has_f16c = __builtin_cpu_supports("avx2");  // Each with AVX2 has it, and clang cannot ask for it.
    for (std::size_t at = has_f16c ? round_with_f16c(values, rounded, sizes) : 0; at < values.size(); ++at) {
        const std::uint32_t size = std::bit_cast<std::uint32_t>(values[at]) & kSizeBits;
        sizes = {std::max(sizes.largest, size), std::min(sizes.below_smallest, size - 1)};
        rounded[at] = round_to_half(values[at]);
    }
    return {std::bit_cast<float>(sizes.largest), std::bit_cast<float>(sizes.below_smallest + 1)};
}

}  // namespace opennpu::engine
