// An operation that rounds to 16-bit reals. The CPU plugin knows nothing of it, so it cannot optimize it away.
#pragma once

#include <atomic>
#include <mutex>
#include <openvino/op/op.hpp>
#include <span>

#include "core/protocol/engine.hpp"

namespace opennpu::engine {

inline constexpr float kLargestHalf = 65504;
/// A constant this low is meant as "the minimum", as in a mask, and not as a number.
inline constexpr float kStandsForMinimum = -1e9F;

/// To the nearest, with ties to even, and to infinity past the largest. Returns the first value that overflowed or is
/// NaN, if any. Every x86-64 processor gives the same results.
std::optional<float> round_to_half(std::span<const float> values, float* rounded);

/// The overflow that comes first in a model. Thread-safe.
class OverflowWatch {
public:
    void note(std::size_t position, protocol::Overflow overflow);
    /// For an input or a constant. An infinity or a NaN there is meant, and after such a NaN no other is noted.
    void note_given(std::size_t position, protocol::Overflow overflow);
    /// Gives it once.
    std::optional<protocol::Overflow> take();

private:
    std::mutex mutex_;
    std::optional<protocol::Overflow> first_;
    std::size_t position_ = 0;
    bool was_taken_ = false;
    std::atomic<bool> expects_nan_ = false;
};

class RoundToHalf final : public ov::op::Op {
public:
    OPENVINO_OP("RoundToHalf", "opennpu");

    struct Subject {
        std::shared_ptr<OverflowWatch> watch;
        std::size_t position;
        std::string node;
        std::string type;
    };

    RoundToHalf(const ov::Output<ov::Node>& input, Subject subject);

    void validate_and_infer_types() override;
    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override;
    bool has_evaluate() const override { return true; }
    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override;

private:
    Subject subject_;
};

}  // namespace opennpu::engine
