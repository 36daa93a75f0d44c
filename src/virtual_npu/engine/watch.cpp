#include "virtual_npu/engine/watch.hpp"

#include <cmath>
#include <functional>
#include <limits>

#include "virtual_npu/engine/rounding.hpp"

namespace opennpu::engine {
namespace {

/// Where `applies` holds for a value, puts what `change` makes of it in place of the rounded one.
void replace_where(std::span<const float> values, float* rounded, const auto& applies, const auto& change) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        rounded[index] = applies(values[index]) ? change(values[index]) : rounded[index];
    }
}

}  // namespace

void Watch::note_first(const Site& site, MishapKind kind, std::span<const float> values, const auto& applies) {
    if (const auto first = std::ranges::find_if(values, applies); first != values.end()) {
        note({&site, kind, *first});
    }
}

void Watch::round(const Site& site, std::span<const float> values, float* rounded) {
    const auto overflows = [](float value) { return std::isfinite(value) && std::abs(value) >= kOverflowsHalf; };
    const Extremes extremes = round_to_half(values, rounded);
    if (!extremes.is_in_range()) {
        note_first(site, MishapKind::Overflow, values, overflows);
        // Only a site's first sighting of a kind is kept, so a NaN wins over an infinity.
        note_first(site, MishapKind::NotFinite, values, [](float value) { return std::isnan(value); });
        note_first(site, MishapKind::NotFinite, values, [](float value) { return std::isinf(value); });
        if (spares(site, MishapKind::Overflow)) {
            replace_where(values, rounded, overflows, std::identity());
        } else if (site.saturates) {
            replace_where(values, rounded, overflows, saturated);
        }
    }
    if (extremes.has_vanished()) {
        const bool is_suspect = site.underflow == Site::Underflow::Suspect ||
                                (site.underflow == Site::Underflow::SuspectIfAllAreTiny && extremes.are_all_tiny());
        note({&site, MishapKind::Underflow, extremes.smallest, is_suspect});
        if (spares(site, MishapKind::Underflow)) {
            const auto is_tiny = [](float value) { return std::abs(value) < kSmallestNormalHalf; };
            replace_where(values, rounded, is_tiny, std::identity());
        }
    }
    if (spares(site, MishapKind::NotFinite)) {
        const auto is_finite = [](float value) { return std::isfinite(value); };
        replace_where(values, rounded, is_finite, saturated);
    }
}

void Watch::choose(const Site& site, std::span<const float> rounded, std::span<const float> exact, float* chosen) {
    if (!std::ranges::equal(rounded, exact)) {
        note({&site, MishapKind::RoundedInteger, 0});
    }
    std::ranges::copy(spares(site, MishapKind::RoundedInteger) ? exact : rounded, chosen);
}

std::vector<std::int64_t> Watch::narrow(const Site& site, std::span<const std::int64_t> values, bool is_signed) {
    const auto low_half = [&](std::int64_t value) {
        return is_signed ? std::int64_t{static_cast<std::int32_t>(value)} : static_cast<std::uint32_t>(value);
    };
    const auto wide = std::ranges::find_if(values, [&](std::int64_t value) { return low_half(value) != value; });
    if (wide == values.end()) {
        return {};
    }
    note({&site, MishapKind::WideInteger, static_cast<double>(*wide)});
    std::vector<std::int64_t> narrowed(values.begin(), values.end());
    for (std::int64_t& value : narrowed) {
        // The CPU plugin has only 32 bits too, so the nearest that a trial can come is the limit on the value's side.
        using Limits = std::numeric_limits<std::int32_t>;
        const std::int64_t limit = is_signed && value < 0 ? Limits::min() : Limits::max();
        value = low_half(value) != value && spares(site, MishapKind::WideInteger) ? limit : low_half(value);
    }
    return narrowed;
}

std::vector<Sighting> Watch::sightings(MishapKind kind) const {
    std::vector<Sighting> chosen;
    for (const auto& [key, sighting] : sightings_) {
        if (sighting.kind == kind) {
            chosen.push_back(sighting);
        }
    }
    return chosen;
}

}  // namespace opennpu::engine
