#include "tools/accuracy/comparison.hpp"

#include <chrono>
#include <cmath>

#include "base/error.hpp"
#include "openvino/model/difference.hpp"
#include "tools/accuracy/reference.hpp"

namespace opennpu {
namespace {

/// Each way to take ties costs an inference, and a wrong result would have all of them tried.
constexpr std::chrono::seconds kLongestSearchAmongTies{30};

/// An output, and for each of its elements the nearest that the reference has given so far.
class ComparedOutput {
public:
    ComparedOutput(const ov::Tensor& actual, bool holds_places, double tolerance)
        : shape_(actual.get_shape()),
          actual_(values_of(actual)),
          holds_places_(holds_places),
          comparison_{INFINITY, tolerance} {}

    void offer(const ov::Tensor& expected) {
        if (matches() || expected.get_shape() != shape_) {
            return;
        }
        const std::vector<double> offered = values_of(expected);
        if (nearest_.empty()) {
            nearest_ = offered;
        }
        for (std::size_t index = 0; index < offered.size(); ++index) {
            if (std::abs(offered[index] - actual_[index]) < std::abs(nearest_[index] - actual_[index])) {
                nearest_[index] = offered[index];
            }
        }
        comparison_.difference =
            holds_places_ ? static_cast<double>(actual_ != nearest_) : difference_of(actual_, nearest_).relative;
    }

    bool would_match_within(double most) const { return !matches() && comparison_.difference <= most; }

    /// `coarse` is the reference's output with the rounding of f16.
    void allow_for_rounding(const ov::Tensor& coarse, double most) {
        if (would_match_within(most) && coarse.get_shape() == shape_) {
            const double noise = difference_of(values_of(coarse), nearest_).relative;
            comparison_.tolerance = std::clamp(2 * noise, comparison_.tolerance, most);
        }
    }

    bool matches() const { return comparison_.matches(); }
    const Comparison& comparison() const { return comparison_; }

private:
    ov::Shape shape_;
    std::vector<double> actual_;
    bool holds_places_;
    std::vector<double> nearest_;
    /// The difference is infinite until the reference has given the same shape.
    Comparison comparison_;
};

}  // namespace

std::vector<Comparison> compare_with_reference(ov::Core& core, const ov::Model& model, const ov::TensorVector& inputs,
                                               const ov::TensorVector& outputs, Tolerance tolerance) {
    if (model.inputs().size() != inputs.size() || model.outputs().size() != outputs.size()) {
        throw Error("The reference is another model.", "its inputs or outputs differ in number.",
                    "name the model that the blob was compiled from.");
    }
    Reference reference(core, model, inputs, tolerance.usual);
    std::vector<ComparedOutput> compared;
    compared.reserve(outputs.size());
    for (const ov::Tensor& output : outputs) {
        compared.emplace_back(output, reference.holds_places(compared.size()), tolerance.usual);
    }
    const auto offer = [&](const ov::TensorVector& expected) {
        for (std::size_t index = 0; index < compared.size(); ++index) {
            compared[index].offer(expected[index]);
        }
    };
    offer(reference.infer());
    if (std::ranges::any_of(compared, [&](const auto& output) { return output.would_match_within(tolerance.most); })) {
        const ov::TensorVector coarse = reference.infer_coarsely();
        for (std::size_t index = 0; index < compared.size(); ++index) {
            compared[index].allow_for_rounding(coarse[index], tolerance.most);
        }
    }
    const auto deadline = std::chrono::steady_clock::now() + kLongestSearchAmongTies;
    while (!std::ranges::all_of(compared, &ComparedOutput::matches) && std::chrono::steady_clock::now() < deadline) {
        const auto expected = reference.infer_with_other_ties();
        if (!expected) {
            break;
        }
        offer(*expected);
    }
    std::vector<Comparison> comparisons(compared.size());
    std::ranges::transform(compared, comparisons.begin(), &ComparedOutput::comparison);
    return comparisons;
}

}  // namespace opennpu
