#include "virtual_npu/engine/watch.hpp"

#include <cmath>

#include "virtual_npu/engine/rounding.hpp"

namespace opennpu::engine {
namespace {

using Kind = Watch::Kind;

std::span<const float> floats_in(const ov::Tensor& tensor) {
    return {static_cast<const float*>(tensor.data()), tensor.get_size()};
}

bool overflows(float value) { return std::isfinite(value) && std::abs(value) >= kOverflowsHalf; }

void note_out_of_range(std::span<const float> values, const Site& site, Watch& watch) {
    if (const auto first = std::ranges::find_if(values, overflows); first != values.end()) {
        watch.note({&site, Kind::Overflow, *first});
    }
    auto first = std::ranges::find_if(values, [](float value) { return std::isnan(value); });
    first = first != values.end() ? first : std::ranges::find_if(values, [](float value) { return std::isinf(value); });
    if (first != values.end()) {
        watch.note({&site, Kind::NotFinite, *first});
    }
}

/// Puts the value that `change` gives in place of each rounded one that `applies` to.
template <class Applies, class Change>
void replace_where(std::span<const float> values, float* rounded, const Applies& applies, const Change& change) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        rounded[index] = applies(values[index]) ? change(values[index]) : rounded[index];
    }
}

void round_at(const Site& site, std::span<const float> values, float* rounded, Watch& watch) {
    const auto saturated = [](float value) { return std::clamp(value, -kLargestHalf, kLargestHalf); };
    const Extremes extremes = round_to_half(values, rounded);
    if (!extremes.is_in_range()) {
        note_out_of_range(values, site, watch);
        if (watch.spares(site, Kind::Overflow)) {
            replace_where(values, rounded, overflows, std::identity());
        } else if (site.saturates) {
            replace_where(values, rounded, overflows, saturated);
        }
    }
    if (extremes.has_vanished()) {
        const bool are_all_tiny = extremes.largest < kSmallestNormalHalf;
        const bool is_suspect = site.underflow == Site::Underflow::Suspect ||
                                (site.underflow == Site::Underflow::SuspectIfAllAreTiny && are_all_tiny);
        watch.note({&site, Kind::Underflow, extremes.smallest, is_suspect});
        if (watch.spares(site, Kind::Underflow)) {
            const auto is_tiny = [](float value) { return std::abs(value) < kSmallestNormalHalf; };
            replace_where(values, rounded, is_tiny, std::identity());
        }
    }
    if (watch.spares(site, Kind::NotFinite)) {
        const auto is_finite = [](float value) { return std::isfinite(value); };
        replace_where(values, rounded, is_finite, saturated);
    }
}

}  // namespace

std::shared_ptr<ov::op::v0::Parameter> Watch::make_input() {
    auto input = std::make_shared<ov::op::v0::Parameter>(ov::element::u8, ov::Shape{sizeof(void*)});
    input->set_friendly_name(kInputName);
    return input;
}

ov::Tensor Watch::as_input() {
    address_ = this;
    return {ov::element::u8, {sizeof(void*)}, static_cast<void*>(&address_)};
}

Watch& Watch::in(const ov::Tensor& input) {
    Watch* address = nullptr;
    std::memcpy(static_cast<void*>(&address), input.data(), sizeof(void*));
    return *address;
}

std::vector<Watch::Event> Watch::events(Kind kind) const {
    std::vector<Event> chosen;
    for (const auto& [key, event] : events_) {
        if (event.kind == kind) {
            chosen.push_back(event);
        }
    }
    return chosen;
}

RoundToHalf::RoundToHalf(const ov::OutputVector& inputs, std::optional<Site> site)
    : Op(inputs), site_(std::move(site)) {
    constructor_validate_and_infer_types();
}

void RoundToHalf::validate_and_infer_types() {
    set_output_type(0, get_input_element_type(0), get_input_partial_shape(0));
}

std::shared_ptr<ov::Node> RoundToHalf::clone_with_new_inputs(const ov::OutputVector& inputs) const {
    return std::make_shared<RoundToHalf>(inputs, site_);
}

bool RoundToHalf::evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const {
    if (inputs[0].get_element_type() != ov::element::f32) {  // The CPU plugin computes all reals in that.
        return false;
    }
    outputs[0].set_shape(inputs[0].get_shape());
    auto* rounded = static_cast<float*>(outputs[0].data());
    if (site_) {
        round_at(*site_, floats_in(inputs[0]), rounded, Watch::in(inputs[1]));
    } else {
        round_to_half(floats_in(inputs[0]), rounded);
    }
    return true;
}

RoundedIntegerResult::RoundedIntegerResult(const ov::OutputVector& inputs, Site site)
    : Op(inputs), site_(std::move(site)) {
    constructor_validate_and_infer_types();
}

void RoundedIntegerResult::validate_and_infer_types() {
    set_output_type(0, ov::element::f32, get_input_partial_shape(0));
}

std::shared_ptr<ov::Node> RoundedIntegerResult::clone_with_new_inputs(const ov::OutputVector& inputs) const {
    return std::make_shared<RoundedIntegerResult>(inputs, site_);
}

bool RoundedIntegerResult::evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const {
    Watch& watch = Watch::in(inputs[2]);
    const auto rounded = floats_in(inputs[0]);
    const auto exact = floats_in(inputs[1]);
    if (!std::ranges::equal(rounded, exact)) {
        watch.note({&site_, Kind::RoundedInteger, 0});
    }
    outputs[0].set_shape(inputs[0].get_shape());
    std::ranges::copy(watch.spares(site_, Kind::RoundedInteger) ? exact : rounded,
                      static_cast<float*>(outputs[0].data()));
    return true;
}

ov::Tensor narrowed(const ov::Tensor& input, const Site& site, Watch& watch) {
    const ov::element::Type type = input.get_element_type();
    if (!type.is_integral_number() || type.bitwidth() != 64) {
        return input;
    }
    const auto low_half = [&](std::int64_t value) -> std::int64_t {
        return type.is_signed() ? std::int64_t{static_cast<std::int32_t>(value)}
                                : std::int64_t{static_cast<std::uint32_t>(value)};
    };
    const std::span values(static_cast<const std::int64_t*>(input.data()), input.get_size());
    const auto wide = std::find_if(values.begin(), values.end(), [&](auto value) { return low_half(value) != value; });
    if (wide == values.end()) {
        return input;
    }
    watch.note({&site, Kind::WideInteger, static_cast<double>(*wide)});
    // The CPU plugin has only 32 bits too, so the nearest that a trial can come is the limit on the value's side.
    const auto at_limit = [&](std::int64_t value) -> std::int64_t {
        using Limits = std::numeric_limits<std::int32_t>;
        const std::int64_t limit = type.is_signed() && value < 0 ? Limits::min() : Limits::max();
        return low_half(value) == value ? value : limit;
    };
    ov::Tensor copy(type, input.get_shape());
    auto* narrow = static_cast<std::int64_t*>(copy.data());
    if (watch.spares(site, Kind::WideInteger)) {
        std::ranges::transform(values, narrow, at_limit);
    } else {
        std::ranges::transform(values, narrow, low_half);
    }
    return copy;
}

}  // namespace opennpu::engine
