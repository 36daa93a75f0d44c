// The measures of one output for one sample, from which the metrics follow. This needs no OpenVINO.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>

namespace opennpu {

/// The defaults are those of a result that cannot be compared at all.
struct Closeness {
    /// An exact result has this many decibels, since JSON has no infinity.
    static constexpr double kBestSignalToNoise = 200;

    double cosine = -INFINITY;
    double signal_to_noise = -INFINITY;
    double largest_difference = INFINITY;
    std::uint64_t rows = 1;
    std::uint64_t rows_with_same_top = 0;
};

/// Compares two lists of the same length, which hold rows of `row_size` scores. With a `row_size` of 0 each value is a
/// label, which must be equal. With 1 there is nothing to rank, and so no rows.
Closeness closeness_of(std::span<const double> actual, std::span<const double> expected, std::size_t row_size);

}  // namespace opennpu
