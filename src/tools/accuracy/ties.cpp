#include "tools/accuracy/ties.hpp"

#include <cmath>
#include <numeric>
#include <openvino/op/convert.hpp>
#include <openvino/op/subtract.hpp>
#include <openvino/op/util/topk_base.hpp>

#include "base/text.hpp"
#include "openvino/model/difference.hpp"

namespace opennpu {
namespace {

/// How a TopK orders its scores.
struct Ranking {
    std::size_t axis;
    bool takes_largest;
};

/// A huge value is a mask, and says nothing of the size of the scores.
bool is_score(double value) { return std::abs(value) < -kStandsForMinimum; }

/// Flips the answers of a comparison where its operands are tied. `gaps` are the differences of the operands.
void flip_ties(std::span<const float> gaps, std::span<std::int32_t> answers, TieBreaker& choice) {
    double squares = 0;
    for (const double gap : gaps) {
        squares += is_score(gap) ? gap * gap : 0;
    }
    const double margin = choice.tolerance * std::sqrt(squares / static_cast<double>(gaps.size()));
    for (std::size_t index = 0; index < gaps.size(); ++index) {
        if (gaps[index] != 0 && std::abs(gaps[index]) <= margin) {  // Equal operands are equal in any precision.
            answers[index] ^= 1;
            choice.has_found_tie = true;
        }
    }
}

/// Shifts the tied ranks in one row of a TopK, whose best scores are the largest. The `count` chosen indices are in
/// `places`, `stride` elements apart.
void shift_ties(std::span<const float> scores, std::int32_t* places, std::int64_t count, std::size_t stride,
                std::int64_t step, TieBreaker& choice) {
    std::vector<std::int32_t> ranked(scores.size());
    std::iota(ranked.begin(), ranked.end(), 0);
    const std::int64_t needed = std::min(std::ssize(ranked), count + std::abs(step));
    std::partial_sort(ranked.begin(), ranked.begin() + needed, ranked.end(), [&](std::int32_t one, std::int32_t other) {
        return std::pair(scores[other], one) < std::pair(scores[one], other);
    });
    const float best = is_score(scores[ranked[0]]) ? std::abs(scores[ranked[0]]) : 0;
    for (std::int64_t rank = std::max<std::int64_t>(0, -step); rank < count && rank + step < needed; ++rank) {
        const float own = scores[ranked[rank]];
        const float other = scores[ranked[rank + step]];
        if (own == other || std::abs(own - other) <= choice.tolerance * std::max(best, std::abs(own))) {
            places[rank * stride] = ranked[rank + step];
            choice.has_found_tie = true;
        }
    }
}

/// Copies a node's choice, and changes it as the `TieBreaker` says. Its inputs are the choice as i32, and the scores of
/// a TopK or the gaps of a comparison as f32.
class OtherChoice final : public ov::op::Op {
public:
    OPENVINO_OP("OtherChoice", "opennpu");

    OtherChoice(const ov::OutputVector& inputs, std::shared_ptr<TieBreaker> choice, std::optional<Ranking> ranking)
        : Op(inputs), choice_(std::move(choice)), ranking_(ranking) {
        constructor_validate_and_infer_types();
    }

    void validate_and_infer_types() override { set_output_type(0, ov::element::i32, get_input_partial_shape(0)); }
    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override {
        return std::make_shared<OtherChoice>(inputs, choice_, ranking_);
    }
    bool has_evaluate() const override { return true; }

    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override {
        outputs[0].set_shape(inputs[0].get_shape());
        const std::span chosen(static_cast<std::int32_t*>(outputs[0].data()), outputs[0].get_size());
        std::copy_n(static_cast<const std::int32_t*>(inputs[0].data()), chosen.size(), chosen.begin());
        if (!choice_->step || chosen.empty()) {
            return true;
        }
        const std::span scores(static_cast<const float*>(inputs[1].data()), inputs[1].get_size());
        if (ranking_) {
            shift_rows(scores, inputs[1].get_shape(), chosen, *ranking_, *choice_->step);
        } else if (choice_->step == 0) {
            flip_ties(scores, chosen, *choice_);
        }
        return true;
    }

private:
    void shift_rows(std::span<const float> scores, const ov::Shape& shape, std::span<std::int32_t> places,
                    const Ranking& ranking, std::int64_t step) const {
        std::vector<float> row(shape[ranking.axis]);
        const std::size_t stride = ov::shape_size(shape.begin() + ranking.axis + 1, shape.end());
        const std::size_t rows = scores.size() / row.size();
        const std::size_t count = places.size() / rows;
        for (std::size_t number = 0; number < rows; ++number) {
            const std::size_t outer = number / stride * stride;
            for (std::size_t index = 0; index < row.size(); ++index) {
                const float score = scores[outer * row.size() + index * stride + number % stride];
                const float merit = ranking.takes_largest ? score : -score;
                row[index] = std::isnan(merit) ? -INFINITY : merit;  // A NaN cannot be sorted, so it ranks last.
            }
            shift_ties(row, &places[outer * count + number % stride], count, stride, step, *choice_);
        }
    }

    std::shared_ptr<TieBreaker> choice_;
    std::optional<Ranking> ranking_;
};

}  // namespace

std::shared_ptr<TieBreaker> vary_choice(const std::shared_ptr<ov::Node>& node, double tolerance) {
    using ov::op::v0::Convert;
    const auto top = ov::as_type_ptr<ov::op::util::TopKBase>(node);
    const bool chooses = top ? top->get_input_partial_shape(0).rank().is_static()
                             : has_word("Greater GreaterEqual Less LessEqual", node->get_type_name());
    if (!chooses || !node->get_input_element_type(0).is_real()) {
        return nullptr;
    }
    const ov::Output<ov::Node> chosen = node->output(top ? 1 : 0);
    const auto users = chosen.get_target_inputs();
    ov::Output<ov::Node> scores = node->input_value(0);
    std::optional<Ranking> ranking;
    if (top) {
        ranking = {top->get_axis(), top->get_mode() == ov::op::TopKMode::MAX};
    } else {
        scores = std::make_shared<ov::op::v1::Subtract>(scores, node->input_value(1), node->get_autob());
    }
    auto choice = std::make_shared<TieBreaker>(TieBreaker{.tolerance = tolerance});
    const ov::OutputVector inputs{std::make_shared<Convert>(chosen, ov::element::i32),
                                  std::make_shared<Convert>(scores, ov::element::f32)};
    const auto varied =
        std::make_shared<Convert>(std::make_shared<OtherChoice>(inputs, choice, ranking), chosen.get_element_type());
    for (const auto& user : users) {
        user.replace_source_output(varied);
    }
    return choice;
}

}  // namespace opennpu
