#include "tools/accuracy/comparison.hpp"

#include <chrono>
#include <cmath>

#include "compat/profile.hpp"
#include "plain_model/difference.hpp"
#include "tools/accuracy/reference.hpp"
#include "tools/accuracy/tensor_values.hpp"

namespace opennpu {
namespace {

/// Each way to break ties costs an inference. Without a limit, a wrong result would have all of them tried.
constexpr std::chrono::seconds kLongestSearchAmongTies{30};

/// Narrower integers are quantized scores or pixels.
bool is_of_labels(const ov::Tensor& output) {
    const ov::element::Type type = output.get_element_type();
    return type == ov::element::boolean || (type.is_integral() && type.bitwidth() >= 32);
}

/// An output, and for each of its elements the nearest value that the reference has given so far. The difference is
/// infinite until the reference has given an output of the same shape.
struct ComparedOutput : Comparison {
    ComparedOutput(const ov::Tensor& output, double usual_tolerance, bool are_indices)
        : Comparison{INFINITY, usual_tolerance},
          shape(output.get_shape()),
          actual(values_of(output)),
          holds_indices(are_indices),
          holds_labels(is_of_labels(output)) {}

    void offer(const ov::Tensor& expected) {
        if (matches() || expected.get_shape() != shape) {
            return;
        }
        const std::vector<double> offered = values_of(expected);
        if (nearest.empty()) {
            nearest = offered;
            closeness = closeness_of(actual, offered, holds_labels ? 0 : scores_in_a_row(shape));
        }
        for (std::size_t index = 0; index < offered.size(); ++index) {
            if (std::abs(offered[index] - actual[index]) < std::abs(nearest[index] - actual[index])) {
                nearest[index] = offered[index];
            }
        }
        difference = holds_indices ? static_cast<double>(actual != nearest) : difference_of(actual, nearest).relative;
    }

    bool would_match_within(double most) const { return !matches() && difference <= most; }

    /// Widens the tolerance. `coarse` is the reference's output with the rounding of f16.
    void allow_for_rounding(const ov::Tensor& coarse, double most) {
        if (would_match_within(most) && coarse.get_shape() == shape) {
            tolerance = std::clamp(2 * difference_of(values_of(coarse), nearest).relative, tolerance, most);
        }
    }

    ov::Shape shape;
    std::vector<double> actual;
    bool holds_indices;
    bool holds_labels;
    std::vector<double> nearest;
};

}  // namespace

Tolerance Tolerance::on(const std::string& profile) {
    const bool computes_in_f16 = profile.empty() || load_profile(profile).half_precision;  // Hardware always does.
    return computes_in_f16 ? Tolerance{kHalfTolerance, kLargestHalfTolerance}
                           : Tolerance{kFullTolerance, kFullTolerance};
}

std::size_t scores_in_a_row(const std::vector<std::size_t>& shape) {
    const auto last = std::find_if(shape.rbegin(), shape.rend(), [](std::size_t size) { return size != 1; });
    return last != shape.rend() ? *last : 1;
}

Comparison compare_with_given(const ov::Tensor& output, const ov::Tensor& expected, double tolerance) {
    ComparedOutput compared(output, tolerance, is_of_labels(output));
    compared.offer(expected);
    return {compared.difference, compared.tolerance, compared.closeness};
}

std::vector<Comparison> compare_with_reference(Reference& reference, const ov::TensorVector& inputs,
                                               const ov::TensorVector& outputs, Tolerance tolerance,
                                               const std::vector<bool>& needs_difference) {
    if (reference.output_count() != outputs.size()) {
        throw another_model();
    }
    reference.set_inputs(inputs);
    std::vector<ComparedOutput> compared;
    compared.reserve(outputs.size());
    for (const ov::Tensor& output : outputs) {
        compared.emplace_back(output, tolerance.usual, reference.holds_indices(compared.size()));
    }
    const auto is_open = [&](const ComparedOutput& output) {
        return needs_difference[&output - compared.data()] && !output.matches();
    };
    const auto offer = [&](const ov::TensorVector& expected) {
        for (std::size_t index = 0; index < compared.size(); ++index) {
            compared[index].offer(expected[index]);
        }
    };
    offer(reference.infer());
    if (std::ranges::any_of(compared, [&](const auto& output) {
            return is_open(output) && output.would_match_within(tolerance.most);
        })) {
        const ov::TensorVector coarse = reference.infer_coarsely();
        for (std::size_t index = 0; index < compared.size(); ++index) {
            compared[index].allow_for_rounding(coarse[index], tolerance.most);
        }
    }
    const auto deadline = std::chrono::steady_clock::now() + kLongestSearchAmongTies;
    while (std::ranges::any_of(compared, is_open) && std::chrono::steady_clock::now() < deadline) {
        const auto expected = reference.infer_with_other_ties();
        if (!expected) {
            break;
        }
        offer(*expected);
    }
    return {compared.begin(), compared.end()};
}

}  // namespace opennpu
