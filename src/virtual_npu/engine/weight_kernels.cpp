#include "virtual_npu/engine/weight_kernels.hpp"

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

// NOLINTBEGIN(portability-simd-intrinsics)
namespace opennpu::engine {
namespace {

constexpr std::size_t kLanes = 8;

[[gnu::target("avx2")]] float sum_of(__m256 values) {
    __m128 sum = _mm_add_ps(_mm256_castps256_ps128(values), _mm256_extractf128_ps(values, 1));
    sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
    return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
}

[[gnu::target("avx2,fma,f16c")]] __m256 add_halves(__m256 sum, const float* row, const std::uint8_t* weights,
                                                   std::size_t at) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(weights + 2 * at));
    return _mm256_fmadd_ps(_mm256_cvtph_ps(halves), _mm256_loadu_ps(row + at), sum);
}

/// Adds the products of sixteen weights. `row` must hold their eight even columns and then their eight odd ones, since
/// the low and the high nibbles are unpacked apart.
[[gnu::target("avx2,fma")]] __m256 add_nibbles(__m256 sum, const float* row, const std::uint8_t* weights,
                                               std::size_t at) {
    const __m256i bytes = _mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(weights + at / 2)));
    const __m256 low = _mm256_cvtepi32_ps(_mm256_srai_epi32(_mm256_slli_epi32(bytes, 28), 28));
    const __m256 high = _mm256_cvtepi32_ps(_mm256_srai_epi32(bytes, 4));
    return _mm256_fmadd_ps(high, _mm256_loadu_ps(row + at + kLanes),
                           _mm256_fmadd_ps(low, _mm256_loadu_ps(row + at), sum));
}

[[gnu::target("avx2,fma,f16c")]] float dot_halves(std::span<const float> row, const std::uint8_t* weights) {
    constexpr std::size_t kAhead = 2048;
    __m256 even = _mm256_setzero_ps();
    __m256 odd = even;
    for (std::size_t at = 0; at < row.size(); at += kWeightsPerStep) {
        __builtin_prefetch(weights + 2 * at + kAhead);
        even = add_halves(add_halves(even, row.data(), weights, at), row.data(), weights, at + 2 * kLanes);
        odd = add_halves(add_halves(odd, row.data(), weights, at + kLanes), row.data(), weights, at + 3 * kLanes);
    }
    return sum_of(_mm256_add_ps(even, odd));
}

[[gnu::target("avx2,fma")]] void add_group(std::span<const float> row, const std::uint8_t* weights, const float* scales,
                                           std::span<float> results) {
    for (float& result : results) {
        __m256 even = _mm256_setzero_ps();
        __m256 odd = even;
        for (std::size_t at = 0; at < row.size(); at += kWeightsPerStep) {
            even = add_nibbles(even, row.data(), weights, at);
            odd = add_nibbles(odd, row.data(), weights, at + 2 * kLanes);
        }
        result += sum_of(_mm256_add_ps(even, odd)) * *scales++;
        weights += row.size() / 2;
    }
}

[[gnu::target("f16c")]] void widen_row(const std::uint8_t* halves, std::span<float> results) {
    for (std::size_t column = 0; column < results.size(); ++column) {
        std::int16_t half = 0;
        std::memcpy(&half, halves + 2 * column, sizeof(half));
        const float value = _cvtsh_ss(half);
        // The instruction makes a signalling NaN quiet, so a NaN is widened by its bits to keep them all.
        results[column] = std::isnan(value) ? std::bit_cast<float>(half << 13 | 0x70000000) : value;
    }
}

}  // namespace

// Every processor with AVX2 and FMA has F16C too.
bool has_weight_kernels() {
    return static_cast<bool>(__builtin_cpu_supports("avx2")) && static_cast<bool>(__builtin_cpu_supports("fma"));
}

void multiply_by_halves(std::span<const float> row, const std::uint8_t* weights, std::span<float> results) {
    for (std::size_t index = 0; index < results.size(); ++index) {
        results[index] = dot_halves(row, weights + index * row.size() * 2);
    }
}

void multiply_by_nibbles(std::span<const float> row, const std::uint8_t* weights, std::span<const float> scales,
                         std::span<float> results) {
    std::vector<float> paired(row.size());
    for (std::size_t column = 0; column < row.size(); ++column) {
        const std::size_t in_step = column % (2 * kLanes);
        paired[column - in_step + in_step / 2 + in_step % 2 * kLanes] = row[column];
    }
    std::fill(results.begin(), results.end(), 0.F);
    const std::size_t groups = scales.size() / results.size();
    const std::size_t columns = row.size() / groups;
    for (std::size_t group = 0; group < groups; ++group) {
        add_group(std::span(paired).subspan(group * columns, columns), weights + group * results.size() * columns / 2,
                  &scales[group * results.size()], results);
    }
}

void gather_halves(std::span<const std::uint8_t> weights, std::size_t width, std::span<const std::int32_t> indices,
                   float* results) {
    const auto rows = static_cast<std::int64_t>(weights.size() / 2 / width);
    for (const std::int64_t index : indices) {
        if (const std::int64_t row = index < 0 ? index + rows : index; row >= 0 && row < rows) {
            widen_row(&weights[row * width * 2], {results, width});
        } else {
            std::fill_n(results, width, 0.F);
        }
        results += width;
    }
}

}  // namespace opennpu::engine
// NOLINTEND(portability-simd-intrinsics)
