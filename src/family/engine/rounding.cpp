#include "family/engine/rounding.hpp"

#include <immintrin.h>

#include <cmath>

namespace opennpu::engine {
namespace {

// NOLINTBEGIN(portability-simd-intrinsics): the plugin is for x86-64 alone.
/// Adding 2^13 times a value's power of two leaves it the 11 bits of a half. `trouble` marks NaN and overflow.
__m128 round_four(__m128 values, __m128& trouble) {
    const __m128 infinity = _mm_set1_ps(INFINITY);
    const __m128 sign = _mm_and_ps(values, _mm_set1_ps(-0.F));
    const __m128 size = _mm_xor_ps(values, sign);
    const __m128 power =
        _mm_min_ps(_mm_max_ps(_mm_and_ps(size, infinity), _mm_set1_ps(0x1p-14F)), _mm_set1_ps(0x1p16F));
    const __m128 shift = _mm_mul_ps(power, _mm_set1_ps(0x1p13F));
    const __m128 rounded = _mm_sub_ps(_mm_add_ps(size, shift), shift);
    const __m128 too_large = _mm_cmpgt_ps(rounded, _mm_set1_ps(kLargestHalf));
    trouble = _mm_cmpnle_ps(rounded, _mm_set1_ps(kLargestHalf));
    return _mm_or_ps(_mm_or_ps(_mm_andnot_ps(too_large, rounded), _mm_and_ps(too_large, infinity)), sign);
}

/// With the processor's own conversion, eight at a time, and only up to the first trouble. Returns how many it did.
[[gnu::target("avx,f16c")]] std::size_t round_with_f16c(std::span<const float> values, float* rounded) {
    std::size_t done = 0;
    for (; done + 8 <= values.size(); done += 8) {
        const __m256 eight = _mm256_loadu_ps(&values[done]);
        const __m256 size = _mm256_andnot_ps(_mm256_set1_ps(-0.F), eight);
        if (_mm256_movemask_ps(_mm256_cmp_ps(size, _mm256_set1_ps(kLargestHalf), _CMP_NLE_UQ)) != 0) {
            break;
        }
        _mm256_storeu_ps(rounded + done, _mm256_cvtph_ps(_mm256_cvtps_ph(eight, _MM_FROUND_TO_NEAREST_INT)));
    }
    return done;
}

}  // namespace

std::optional<float> round_to_half(std::span<const float> values, float* rounded) {
    std::optional<float> first;
    const auto round = [&](const float* from, float* to) {
        __m128 trouble = _mm_setzero_ps();
        const __m128 result = round_four(_mm_loadu_ps(from), trouble);
        if (const auto lanes = static_cast<unsigned>(_mm_movemask_ps(trouble)); lanes != 0 && !first) {
            first = from[std::countr_zero(lanes)];
        }
        _mm_storeu_ps(to, result);
    };
    const std::size_t whole = values.size() / 4 * 4;
    const bool has_f16c = __builtin_cpu_supports("avx2");  // Each with AVX2 has it, and clang cannot ask for it.
    for (std::size_t at = has_f16c ? round_with_f16c(values, rounded) : 0; at < whole; at += 4) {
        round(&values[at], rounded + at);
    }
    std::array<float, 4> rest{};
    std::copy(values.begin() + whole, values.end(), rest.begin());
    round(rest.data(), rest.data());
    std::copy_n(rest.begin(), values.size() - whole, rounded + whole);
    return first;
}
// NOLINTEND(portability-simd-intrinsics)

void OverflowWatch::note(std::size_t position, protocol::Overflow overflow) {
    const std::scoped_lock lock(mutex_);
    if (!was_taken_ && !(expects_nan_ && std::isnan(overflow.value)) && (!first_ || position < position_)) {
        first_ = std::move(overflow);
        position_ = position;
    }
}

void OverflowWatch::note_given(std::size_t position, protocol::Overflow overflow) {
    if (std::isnan(overflow.value)) {
        expects_nan_ = true;
    } else if (!std::isinf(overflow.value)) {
        note(position, std::move(overflow));
    }
}

std::optional<protocol::Overflow> OverflowWatch::take() {
    const std::scoped_lock lock(mutex_);
    was_taken_ = was_taken_ || first_;
    return std::exchange(first_, std::nullopt);
}

RoundToHalf::RoundToHalf(const ov::Output<ov::Node>& input, Subject subject)
    : Op({input}), subject_(std::move(subject)) {
    constructor_validate_and_infer_types();
}

void RoundToHalf::validate_and_infer_types() {
    set_output_type(0, get_input_element_type(0), get_input_partial_shape(0));
}

std::shared_ptr<ov::Node> RoundToHalf::clone_with_new_inputs(const ov::OutputVector& inputs) const {
    return std::make_shared<RoundToHalf>(inputs.at(0), subject_);
}

bool RoundToHalf::evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const {
    const ov::Tensor& input = inputs[0];
    if (input.get_element_type() != ov::element::f32) {  // The CPU plugin computes all reals in that.
        return false;
    }
    outputs[0].set_shape(input.get_shape());
    const std::span values(static_cast<const float*>(input.data()), input.get_size());
    if (const auto value = round_to_half(values, static_cast<float*>(outputs[0].data()))) {
        const protocol::Overflow overflow{subject_.node, subject_.type, *value};
        subject_.type == "Parameter" ? subject_.watch->note_given(subject_.position, overflow)
                                     : subject_.watch->note(subject_.position, overflow);
    }
    return true;
}

}  // namespace opennpu::engine
