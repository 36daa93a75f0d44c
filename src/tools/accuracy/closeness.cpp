#include "tools/accuracy/closeness.hpp"

#include <algorithm>

#include "plain_model/difference.hpp"

namespace opennpu {
namespace {

/// Where several expected scores share the top, any of them is right. A NaN is never.
bool has_same_top(std::span<const double> actual, std::span<const double> expected) {
    const auto is_nan = [](double value) { return std::isnan(value); };
    return std::ranges::none_of(actual, is_nan) && std::ranges::none_of(expected, is_nan) &&
           expected[std::ranges::max_element(actual) - actual.begin()] == std::ranges::max(expected);
}

}  // namespace

Closeness closeness_of(std::span<const double> actual, std::span<const double> expected, std::size_t row_size) {
    Closeness closeness{.rows = row_size == 1 ? 0 : actual.size() / std::max<std::size_t>(row_size, 1)};
    for (std::size_t row = 0; row < closeness.rows; ++row) {
        const bool is_same = row_size == 0 ? actual[row] == expected[row]
                                           : has_same_top(actual.subspan(row * row_size, row_size),
                                                          expected.subspan(row * row_size, row_size));
        closeness.rows_with_same_top += is_same ? 1 : 0;
    }
    const Difference difference = difference_of(actual, expected);
    closeness.largest_difference = difference.absolute;
    if (std::isfinite(difference.absolute)) {
        closeness.cosine = difference.cosine;
        closeness.signal_to_noise = std::min(20 * std::log10(1 / difference.euclidean), Closeness::kBestSignalToNoise);
    }
    return closeness;
}

}  // namespace opennpu
