#include "compat/limits/shape_limits.hpp"

#include <fmt/core.h>

namespace opennpu {
namespace {

struct RefusedAxes {
    /// Words with a letter for each axis of the first input, which holds reals: f is fixed, and b is bounded.
    std::string_view bounded_axes;
};

struct ShapeLimit {
    std::string_view type;
    std::uint32_t opset;
    Version first_compiler, last_compiler;
    std::string_view architectures;
    RefusedAxes when;
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the rows give its length.
constexpr ShapeLimit kShapeLimits[]{

#include "compat/limits/bounded_limits.inc"
};

/// The compiler bounds every Range with run-time limits at this length.
constexpr std::int64_t kRangeBound = 1024;
/// The compiler finds the same bounds for the results of these as OpenVINO does.
constexpr std::string_view kPassingBounds =
    "Add Convert Divide Gather Gelu MVN MatMul Multiply Parameter Relu Softmax Squeeze Subtract Transpose Unsqueeze";
constexpr std::string_view kNeedingEqualBounds =
    "Add Divide Equal Greater GreaterEqual Less LessEqual Maximum Minimum Subtract";
/// These occur in a GELU, a softmax, a normalization or another formula that the compiler turns into one operation.
constexpr std::string_view kPartsOfFormulas = "Abs Erf Exp ReduceL2 ReduceMax ReduceMean ReduceSum SquaredDifference";

bool is_dynamic_size(const Dimension& size) { return !size.is_static(); }

std::ptrdiff_t dynamic_axes(const Operand& tensor) {
    return std::count_if(tensor.shape.begin(), tensor.shape.end(), is_dynamic_size);
}

std::string axis_letters(const Operand& tensor) {
    std::string letters;
    for (const Dimension& size : tensor.shape) {
        letters += size.is_static() ? 'f' : 'b';
    }
    return letters;
}

std::string of_shape(const Operand& tensor) { return "the shape " + Port{.shape = tensor.shape}.shape_text(); }

bool has_attribute(const Operation& operation, std::string_view attribute) {
    return std::count(operation.attributes.begin(), operation.attributes.end(), attribute) != 0;
}

std::optional<std::string> as_resize(const Operation& operation) {
    if (operation.type != "Interpolate" || !has_attribute(operation, "shape_calculation_mode=sizes") ||
        operation.inputs.at(1).known != Known::FromShapes || !axis_letters(operation.outputs[0]).ends_with('b')) {
        return std::nullopt;
    }
    return " to sizes that follow from a shape that is not fixed";
}

}  // namespace

ShapeLimits::ShapeLimits(const std::vector<Operation>& operations, CompilerTarget target)
    : operations_(operations), target_(target), readers_(operations.size()) {
    bounds_.reserve(operations.size());
    for (const Operation& operation : operations) {
        bounds_.push_back(bounds_of(operation));
        for (const Operand& input : operation.inputs) {
            readers_.at(input.source) += operation.type == "ShapeOf" ? 0 : 1;
        }
    }
}

const Operation& ShapeLimits::source(const Operation& operation, std::size_t input) const {
    return operations_.at(operation.inputs.at(input).source);
}

ShapeLimits::Bounds ShapeLimits::bounds_of(const Operation& operation) const {
    if (operation.outputs.size() != 1) {
        return {};
    }
    const Operand& result = operation.outputs[0];
    const bool has_one_axis = dynamic_axes(result) == 1;
    if (operation.type == "Range") {
        return {.are_known = true, .own = kRangeBound};
    }
    if (has_word("Slice StridedSlice", operation.type)) {  // A run-time part of a table is bounded by the whole table.
        const Operand& whole = operation.inputs.at(0);
        if (!has_one_axis || dynamic_axes(whole) != 0 || whole.rank != result.rank) {
            return {};
        }
        return {.are_known = true, .own = whole.shape.at(axis_letters(result).find('b')).most};
    }
    Bounds bounds{.are_known = has_word(kPassingBounds, operation.type)};
    int dynamic_inputs = 0;
    for (const Operand& input : operation.inputs) {
        if (dynamic_axes(input) != 0) {
            ++dynamic_inputs;
            bounds.are_known = bounds.are_known && bounds_.at(input.source).are_known;
            bounds.own = std::max(bounds.own, bounds_.at(input.source).own);
        }
    }
    return bounds.own == 0 || (has_one_axis && dynamic_inputs == 1) ? bounds : Bounds();
}

/// Each such formula reads a value twice, at most two steps before the operation.
bool ShapeLimits::may_be_fused(std::size_t index) const {
    if (!has_word(kPartsOfFormulas, operations_[index].type)) {
        return false;
    }
    for (int steps = 0; steps < 2 && readers_[index] < 2 && !operations_[index].inputs.empty(); ++steps) {
        index = operations_[index].inputs[0].source;
    }
    return readers_[index] >= 2;
}

std::optional<std::string> ShapeLimits::by_axes(std::size_t index) const {
    const Operation& operation = operations_[index];
    const Operand& first = operation.inputs[0];
    if (dynamic_axes(first) == 0 || !has_word("f16 f32", first.type) || may_be_fused(index)) {
        return std::nullopt;
    }
    const auto holds = [&](const ShapeLimit& limit) {
        return limit.type == operation.type && limit.opset == operation.opset &&
               target_.is_like(limit.first_compiler, limit.last_compiler) && target_.is_among(limit.architectures) &&
               has_word(limit.when.bounded_axes, axis_letters(first));
    };
    return std::any_of(std::begin(kShapeLimits), std::end(kShapeLimits), holds)
               ? std::optional(" on a tensor of " + of_shape(first))
               : std::nullopt;
}

std::optional<std::string> ShapeLimits::by_differing_bounds(const Operation& operation) const {
    if (!has_word(kNeedingEqualBounds, operation.type)) {
        return std::nullopt;
    }
    const auto bound = [&](const Operand& input, std::size_t from_back) -> std::int64_t {
        const Bounds& bounds = bounds_.at(input.source);
        const Dimension& size = input.shape[input.shape.size() - from_back];
        if (size.is_static() || !bounds.are_known) {
            return Dimension::kUnbounded;
        }
        return bounds.own != 0 ? bounds.own : size.most;
    };
    const Operand& left = operation.inputs.at(0);
    const Operand& right = operation.inputs.at(1);
    for (std::size_t from_back = 1; from_back <= std::min(left.shape.size(), right.shape.size()); ++from_back) {
        const std::int64_t one = bound(left, from_back);
        const std::int64_t other = bound(right, from_back);
        if (one > 1 && other > 1 && one != other) {
            return fmt::format(
                " of tensors that it bounds at {} and at {}. It bounds a slice by what it is cut from, and a range at "
                "{}",
                one, other, kRangeBound);
        }
    }
    return std::nullopt;
}

/// The compiler makes one operation of a product, a factor, a mask, a softmax and another product. With a divisor in
/// place of the factor it does not, and that compiles.
std::optional<std::string> ShapeLimits::as_attention(const Operation& operation) const {
    const Operand& scores = operation.inputs[0];
    if (operation.type != "MatMul" || source(operation, 0).type != "Softmax" || readers_.at(scores.source) != 1 ||
        dynamic_axes(scores) == 0) {
        return std::nullopt;
    }
    const Operation* step = &source(source(operation, 0), 0);
    const bool has_mask = step->type == "Add";
    step = has_mask ? &source(*step, 0) : step;
    if (step->type == "Multiply" && step->inputs.at(1).known == Known::WhileCompiling) {
        step = &source(*step, 0);
    }
    const bool has_fixed_lengths = axis_letters(scores).ends_with("ff");
    const bool later_ones_refuse = !has_fixed_lengths && (has_mask || scores.rank < 4);
    if (step->type != "MatMul" || !target_.is_among(later_ones_refuse ? "4000 5010 5020" : "4000")) {
        return std::nullopt;
    }
    return " that ends an attention whose scores have " + of_shape(scores);
}

std::optional<std::string> ShapeLimits::how_it_is_refused(std::size_t index) const {
    const Operation& operation = operations_.at(index);
    if (operation.inputs.empty() || operation.outputs.empty()) {
        return std::nullopt;
    }
    std::optional<std::string> how = by_axes(index);
    how = how ? how : by_differing_bounds(operation);
    how = how ? how : as_attention(operation);
    return how ? how : as_resize(operation);
}

}  // namespace opennpu
