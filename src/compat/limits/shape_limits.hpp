#pragma once

#include <optional>

#include "compat/limits/compiler_target.hpp"
#include "formats/operation.hpp"

namespace opennpu {

/// Which operations of one model Intel's compiler refuses because their shapes are not fixed.
class ShapeLimits {
public:
    /// `operations` must outlive it.
    ShapeLimits(const std::vector<Operation>& operations, CompilerTarget target);

    /// Such as " on a tensor of the shape [1,1..128]". Nothing if that operation is not known to be refused.
    std::optional<std::string> how_it_is_refused(std::size_t index) const;

private:
    /// What the compiler takes for the bounds of an operation's results.
    struct Bounds {
        bool are_known = false;
        /// The bound of the one dynamic axis, where the compiler does not take OpenVINO's. Otherwise 0.
        std::int64_t own = 0;
    };

    Bounds bounds_of(const Operation& operation) const;
    const Operation& source(const Operation& operation, std::size_t input) const;
    bool may_be_fused(std::size_t index) const;
    std::optional<std::string> by_axes(std::size_t index) const;
    std::optional<std::string> by_differing_bounds(const Operation& operation) const;
    std::optional<std::string> as_attention(const Operation& operation) const;

    const std::vector<Operation>& operations_;
    CompilerTarget target_;
    std::vector<Bounds> bounds_;
    /// How many inputs take each operation's values.
    std::vector<std::size_t> readers_;
};

}  // namespace opennpu
