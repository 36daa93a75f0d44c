#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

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

    auto fields() { return std::tie(type, rank, known, is_unbounded, is_empty); }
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
    /// Those in its bodies, as of a Loop or an If.
    std::vector<Operation> inner;

    auto fields() { return std::tie(name, type, opset, inputs, outputs, attributes, inner); }
};

}  // namespace opennpu
