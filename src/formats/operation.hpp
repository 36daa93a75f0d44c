#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "formats/port.hpp"

namespace opennpu {

/// When a tensor's values are known, from the earliest to the latest.
enum class Known { WhileCompiling, FromShapes, FromData };

struct Operand {
    std::string type;
    /// -1 if it is not fixed.
    std::int64_t rank = 0;
    Known known = Known::WhileCompiling;
    bool is_unbounded = false;
    bool is_empty = false;
    /// Empty too if the rank is not fixed.
    std::vector<Dimension> shape;
    /// The place of the operation that computes it, among those of the model or of the body.
    std::uint64_t source = 0;

    auto fields() { return std::tie(type, rank, known, is_unbounded, is_empty, shape, source); }
};

/// What decides whether a compiler takes one operation of a model.
struct Operation {
    std::string name;
    std::string type;
    std::uint32_t opset = 0;
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
    /// "name=value" in lower case, for those that are a word or a number.
    std::vector<std::string> attributes;
    /// The value of each input that is one constant integer, such as an axis, by the input's place.
    std::vector<std::optional<std::int64_t>> integers;
    /// Those in its bodies, as of a Loop or an If.
    std::vector<Operation> inner;

    auto fields() { return std::tie(name, type, opset, inputs, outputs, attributes, integers, inner); }
};

/// Whether a compiler with these options gives each input the shape of its bounds before it looks at the operations.
inline bool fixes_shapes_at_bounds(const OptionTexts& options) {
    const auto found = options.find("NPU_DYNAMIC_SHAPE_TO_STATIC");
    return found != options.end() && found->second == "YES";
}

}  // namespace opennpu
