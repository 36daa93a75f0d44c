#include "plain_model/difference.hpp"

#include <algorithm>
#include <cmath>

namespace opennpu {
namespace {

bool are_minimums(double actual, double expected) {
    // In f16 a masked value is only near the minimum, since a score or a second mask may have been added to it.
    const bool is_saturated = actual <= -0.9 * kLargestHalf && actual >= -2.1 * kLargestHalf;
    constexpr double kNearMinimumOfFloat = -1e30;
    return (expected <= kStandsForMinimum && (is_saturated || actual == expected)) ||
           (expected <= kNearMinimumOfFloat && actual <= -kLargestHalf);
}

}  // namespace

Difference difference_of(std::span<const double> actual, std::span<const double> expected) {
    double squared_error = 0;
    double squared_length = 0;
    double squared_actual = 0;
    double product = 0;
    double largest_error = 0;
    double largest_value = 0;
    for (std::size_t index = 0; index < actual.size(); ++index) {
        const double got = actual[index];
        const double wanted = expected[index];
        if (are_minimums(got, wanted) || (std::isnan(got) && std::isnan(wanted)) ||
            (std::isinf(got) && got == wanted)) {
            continue;
        }
        const double error = std::abs(got - wanted);
        if (!std::isfinite(error)) {
            return {INFINITY, INFINITY};
        }
        squared_error += error * error;
        squared_length += wanted * wanted;
        squared_actual += got * got;
        product += got * wanted;
        largest_error = std::max(largest_error, error);
        largest_value = std::max(largest_value, std::abs(wanted));
    }
    if (largest_error == 0) {
        return {};
    }
    const double euclidean = std::sqrt(squared_error / squared_length);
    const double lengths = std::sqrt(squared_actual) * std::sqrt(squared_length);
    return {std::max(euclidean, largest_error / largest_value / 10), largest_error, euclidean,
            lengths == 0 ? 0 : std::min(product / lengths, 1.0)};
}

}  // namespace opennpu
