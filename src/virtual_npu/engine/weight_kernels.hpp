// One row times a matrix of compressed weights, in one pass over them. Call these only if `has_weight_kernels`.
#pragma once

#include <cstdint>
#include <span>

namespace opennpu::engine {

/// They need AVX2.
bool has_weight_kernels();

/// A row of weights, or a group in one, is a multiple of this.
inline constexpr std::size_t kWeightsPerStep = 32;

/// `weights` has a row of f16 for each result.
void multiply_by_halves(std::span<const float> row, const std::uint8_t* weights, std::span<float> results);

/// `weights` has, for each group of columns, a row of i4 for each result. `scales` has one for each of those rows.
void multiply_by_nibbles(std::span<const float> row, const std::uint8_t* weights, std::span<const float> scales,
                         std::span<float> results);

}  // namespace opennpu::engine
