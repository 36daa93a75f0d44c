#include "virtual_npu/engine/mishaps.hpp"

#include <cmath>

#include "virtual_npu/engine/rounding.hpp"

namespace opennpu::engine {
namespace {

using protocol::Mishap;

/// Those whose cause is known come first. Any of them may lead to the last.
constexpr std::array kKindsInOrder{Mishap::Kind::WideInteger, Mishap::Kind::RoundedInteger, Mishap::Kind::Overflow,
                                   Mishap::Kind::Underflow, Mishap::Kind::NotFinite};

bool is_nan(double value) { return std::isnan(value); }
bool is_not_finite(double value) { return !std::isfinite(value); }

bool any_value(const ov::TensorVector& tensors, bool (*applies)(double)) {
    return std::ranges::any_of(tensors, [&](const ov::Tensor& tensor) {
        return tensor.get_element_type().is_real() && std::ranges::any_of(values_of(tensor), applies);
    });
}

bool is_suspected(const Watch& seen, Mishap::Kind kind) {
    return kind != Mishap::Kind::NotFinite && std::ranges::any_of(seen.events(kind), &Watch::Event::is_suspect);
}

bool has_spoiled_outputs(const Watch& seen, const ov::TensorVector& outputs) {
    const bool may_have = !seen.events(Mishap::Kind::NotFinite).empty() || !seen.events(Mishap::Kind::Overflow).empty();
    return may_have && any_value(outputs, is_not_finite);
}

/// Sparing a real changes how later ones are rounded, so only a difference above that noise counts. Most layers have
/// some underflow, so sparing that changes all of the rounding.
double noise_of_trial(Mishap::Kind kind) {
    if (kind == Mishap::Kind::Underflow) {
        return kLargestHalfTolerance;
    }
    return kind == Mishap::Kind::Overflow ? kHalfTolerance : 0;
}

/// The largest error among the outputs that a mishap of that kind has changed. Zero if it has changed none.
double harm_of(Mishap::Kind kind, const ov::TensorVector& actual, const ov::TensorVector& spared) {
    const double tolerance = noise_of_trial(kind);
    double harm = 0;
    for (std::size_t index = 0; index < actual.size(); ++index) {
        if (actual[index].get_shape() != spared[index].get_shape()) {
            return INFINITY;
        }
        const std::vector<double> got = values_of(actual[index]);
        const std::vector<double> wanted = values_of(spared[index]);
        if (kind == Mishap::Kind::NotFinite) {
            const auto is_kept = [](double one, double other) { return std::isfinite(one) || !std::isfinite(other); };
            harm = std::ranges::equal(got, wanted, is_kept) ? harm : INFINITY;
        } else if (const Difference difference = difference_of(got, wanted); difference.relative > tolerance) {
            harm = std::max(harm, difference.absolute);
        }
    }
    return harm;
}

std::optional<Mishap> try_without(Mishap::Kind kind, const Watch& seen, const ov::TensorVector& outputs,
                                  const Trial& trial) {
    Watch without(kind, 0);
    ov::TensorVector spared = trial(without);
    const double harm = harm_of(kind, outputs, spared);
    if (harm == 0) {
        return std::nullopt;
    }
    std::ranges::transform(spared, spared.begin(), copy_of);
    std::vector<Watch::Event> events = seen.events(kind);
    if (kind == Mishap::Kind::NotFinite) {
        // The trials above do not see an overflow in an f16 output, which is infinite either way.
        std::ranges::copy(seen.events(Mishap::Kind::Overflow), std::back_inserter(events));
        std::ranges::stable_sort(events, {}, [](const Watch::Event& event) { return event.site->position; });
    }
    const auto is_harmless_up_to = [&](const Watch::Event& event) {
        Watch after(kind, event.site->position + 1);
        return harm_of(kind, trial(after), spared) == 0;
    };
    const Watch::Event first = *std::partition_point(events.begin(), events.end() - 1, is_harmless_up_to);
    // An output that is itself too small for f16, such as a probability of 1e-9, is as right as it can be.
    const bool fails = kind != Mishap::Kind::Underflow || harm >= kSmallestNormalHalf;
    return Mishap{first.kind, first.site->node, first.site->type, first.value, fails};
}

/// A NaN that the model makes in any precision. There is none to tell of if the model was given one.
std::optional<Mishap> own_nan(const Watch& seen, const ov::TensorVector& outputs) {
    std::vector<Watch::Event> events = seen.events(Mishap::Kind::NotFinite);
    std::erase_if(events, [](const Watch::Event& event) { return !std::isnan(event.value); });
    const auto is_given = [](const Watch::Event& event) { return event.site->is_given; };
    if (events.empty() || std::ranges::any_of(events, is_given) || !any_value(outputs, is_nan)) {
        return std::nullopt;
    }
    return Mishap{events[0].kind, events[0].site->node, events[0].site->type, events[0].value, /*fails=*/false};
}

}  // namespace

bool needs_trials(const Watch& seen, const ov::TensorVector& outputs) {
    return std::ranges::any_of(kKindsInOrder, [&](Mishap::Kind kind) { return is_suspected(seen, kind); }) ||
           has_spoiled_outputs(seen, outputs);
}

std::optional<Mishap> find_mishap(const Watch& seen, const ov::TensorVector& outputs, const Trial& trial) {
    const bool is_spoiled = has_spoiled_outputs(seen, outputs);
    std::optional<Mishap> lesser;
    for (const Mishap::Kind kind : kKindsInOrder) {
        const bool may_have_spoiled = is_spoiled && (kind == Mishap::Kind::NotFinite || !seen.events(kind).empty());
        if (is_suspected(seen, kind) || may_have_spoiled) {
            auto mishap = try_without(kind, seen, outputs, trial);
            if (mishap && mishap->fails) {
                return mishap;
            }
            lesser = mishap ? mishap : lesser;
        }
    }
    return lesser ? lesser : own_nan(seen, outputs);
}

ov::Tensor copy_of(const ov::Tensor& tensor) {
    ov::Tensor copy(tensor.get_element_type(), tensor.get_shape());
    if (tensor.get_size() != 0) {
        tensor.copy_to(copy);
    }
    return copy;
}

}  // namespace opennpu::engine
