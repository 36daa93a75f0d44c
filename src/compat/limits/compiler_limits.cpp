#include "compat/limits/compiler_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <span>

#include "compat/limits/setting_limits.hpp"
#include "compat/limits/shape_limits.hpp"
#include "formats/architectures.hpp"

namespace opennpu {
namespace {

/// Each that is set must hold. With none, the operation is refused in any form.
struct Conditions {
    int typed_input = -1;
    std::string_view element_type;
    /// Of the first input. 6 stands for any higher one too.
    int rank = -1;
    std::string_view attribute;
    std::string_view value;
    /// An input that depends on the model's data, where the compiler needs a constant.
    int variable_input = -1;
};

struct Limit {
    std::string_view type;
    std::uint32_t opset;
    Version first_compiler, last_compiler;
    /// Empty in the rows that were read from sources, which hold for all.
    std::string_view architectures;
    Conditions when;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): the rows give their lengths.
constexpr Limit kMeasuredLimits[]{

#include "compat/limits/measured_limits.inc"
};

// Read from the public sources of each compiler that a Linux driver has shipped: the operation is not in its front
// end's list, and no pass that it runs first replaces it. A row ends with the last compiler that was seen to lack it.
constexpr Limit kLimitsFromSources[]{
    {"Pad", 12, {5, 0}, {5, 0}},
    {"ROIAlign", 9, {5, 0}, {5, 0}},
    {"SpaceToBatch", 2, {5, 0}, {5, 0}},
    {"ScaledDotProductAttention", 13, {5, 0}, {5, 2}},
    {"ScatterElementsUpdate", 12, {5, 0}, {5, 2}},
    {"BitwiseAnd", 13, {5, 0}, {5, 2}},
    {"BitwiseOr", 13, {5, 0}, {5, 2}},
    {"BitwiseXor", 13, {5, 0}, {5, 2}},
    {"BitwiseNot", 13, {5, 0}, {5, 2}},
    {"FakeConvert", 13, {5, 0}, {5, 2}},
    {"BatchToSpace", 2, {5, 0}, {5, 2}},
    {"MaxPool", 14, {5, 0}, {5, 8}},
    {"AvgPool", 14, {5, 0}, {5, 8}},
    {"GroupNormalization", 12, {5, 0}, {5, 8}},
    {"Inverse", 14, {5, 0}, {5, 8}},
    {"DeformableConvolution", 8, {5, 0}, {5, 8}},
    {"Reverse", 1, {5, 0}, {6, 1}},
    {"ExperimentalDetectronROIFeatureExtractor", 6, {5, 0}, {6, 3}},
    {"AvgPool", 16, {5, 0}, {7, 22}},
    {"STFT", 15, {5, 0}, {7, 25}},
    {"IsInf", 10, {5, 0}, {7, 26}},
    {"IsNaN", 10, {5, 0}, {7, 26}},
    {"ISTFT", 16, {5, 0}, {7, 26}},
    {"OneHot", 16, {5, 0}, {7, 26}},
    {"SoftSign", 9, {5, 0}, {7, 28}},
    {"IsFinite", 10, {5, 0}, {7, 29}},
    {"BitwiseLeftShift", 15, {5, 0}, {7, 29}},
    {"BitwiseRightShift", 15, {5, 0}, {7, 29}},
    {"RNNCell", 1, {5, 0}, {8, 1}},
    {"CTCLoss", 4, {5, 0}, {8, 1}},
    {"GatherND", 5, {5, 0}, {8, 1}},
    {"RNNSequence", 5, {5, 0}, {8, 1}},
    {"MatrixNms", 8, {5, 0}, {8, 1}},
    {"MulticlassNms", 8, {5, 0}, {8, 1}},
    {"MulticlassNms", 9, {5, 0}, {8, 1}},
    {"Unique", 10, {5, 0}, {8, 1}},
    {"Multinomial", 13, {5, 0}, {8, 1}},
    {"NMSRotated", 13, {5, 0}, {8, 1}},
    {"Col2Im", 15, {5, 0}, {8, 1}},
    {"EmbeddingBagOffsets", 15, {5, 0}, {8, 1}},
    {"EmbeddingBagPacked", 15, {5, 0}, {8, 1}},
    {"ROIAlignRotated", 15, {5, 0}, {8, 1}},
    {"ScatterNDUpdate", 15, {5, 0}, {8, 1}},
    {"SearchSorted", 15, {5, 0}, {8, 1}},
    {"SliceScatter", 15, {5, 0}, {8, 1}},
    {"SegmentMax", 16, {5, 0}, {8, 1}},
};
// NOLINTEND(modernize-avoid-c-arrays)

/// "with an input of type u8", and so on. Nothing unless the conditions hold.
std::optional<std::string> how_it_matches(const Conditions& when, const Operation& operation) {
    const auto input = [&](int index) {
        return index >= 0 && index < std::ssize(operation.inputs) ? &operation.inputs[index] : nullptr;
    };
    std::string how;
    bool holds = true;
    if (when.typed_input >= 0) {
        holds = input(when.typed_input) != nullptr && input(when.typed_input)->type == when.element_type;
        how += fmt::format(" with an input of type {}", when.element_type);
    }
    if (when.rank >= 0) {
        holds = holds && input(0) != nullptr && std::min<std::int64_t>(input(0)->rank, 6) == when.rank;
        how += holds ? fmt::format(" with an input of rank {}", input(0)->rank) : "";
    }
    if (!when.attribute.empty()) {
        const std::string attribute = fmt::format("{}={}", when.attribute, when.value);
        holds = holds && std::count(operation.attributes.begin(), operation.attributes.end(), attribute) != 0;
        how += " with " + attribute;
    }
    if (when.variable_input >= 0) {
        holds = holds && input(when.variable_input) != nullptr && input(when.variable_input)->known == Known::FromData;
        how += fmt::format(" unless its input {} is a constant", when.variable_input);
    }
    return holds ? std::optional(how) : std::nullopt;
}

/// Limits on tensors, whatever computes them. tests/compiler holds each against the measured compilers.
std::optional<std::string> tensor_limit(const Operation& operation, CompilerTarget target) {
    const Operand& tensor = operation.outputs.at(0);
    const auto is_unbounded = [](const Operand& each) { return each.is_unbounded; };
    const bool takes_unbounded = std::any_of(operation.inputs.begin(), operation.inputs.end(), is_unbounded);
    if (takes_unbounded && operation.type.starts_with("Reduce")) {
        return " over a tensor that has no bound";
    }
    // The front ends of older compilers throw on a size without a bound, but for these two.
    if (target.is_older_than_measured() && tensor.is_unbounded && !takes_unbounded &&
        !has_word("Range Reshape", operation.type)) {
        return " with a result that has no bound";
    }
    if (!has_word("Parameter Result", operation.type)) {
        return std::nullopt;
    }
    const bool lacks_type = has_word("u1 f8e8m0 f4e2m1", tensor.type) ||
                            (has_word("f8e4m3 f8e5m2", tensor.type) && target.is_among("3720 4000"));
    if (lacks_type || tensor.rank > 5) {
        return lacks_type ? " of type " + tensor.type : fmt::format(" of rank {}", tensor.rank);
    }
    return tensor.is_empty && operation.type == "Result" ? std::optional(" that is empty") : std::nullopt;
}

/// The compiler spreads a lookup in a table of bytes over its tiles, and fails if the table has fewer rows than that.
std::optional<std::string> lookup_limit(const Operation& operation, CompilerTarget target, std::int64_t tiles) {
    constexpr std::uint64_t kLongestRow = 4096;
    if (operation.type != "Gather" || !target.is_among("4000 5010") || operation.integers.at(2) != 0) {
        return std::nullopt;
    }
    const Operand& table = operation.inputs[0];
    const Operand& indices = operation.inputs[1];
    const auto elements = [](std::span<const Dimension> shape) {
        return std::accumulate(shape.begin(), shape.end(), 1.0, [](double product, const Dimension& size) {
            return size.is_static() ? product * static_cast<double>(size.most) : 0;
        });
    };
    // With a plain list of indices it compiles in some models.
    if (!has_word("u8 i8 boolean", table.type) || indices.rank < 2 || elements(table.shape) == 0 || table.rank < 1 ||
        table.shape[0].most >= tiles || elements(indices.shape) < static_cast<double>(tiles) ||
        elements(std::span(table.shape).subspan(1)) > kLongestRow) {
        return std::nullopt;
    }
    return fmt::format(" from a table of bytes that has fewer rows, {}, than the {} tiles", table.shape[0].most, tiles);
}

class LimitSearch {
public:
    LimitSearch(CompilerTarget target, const OptionTexts& options)
        : target_(target), tiles_(architecture_like(target.architecture).usual_tiles) {
        for (const Limit& limit : kMeasuredLimits) {
            if (target.is_like(limit.first_compiler, limit.last_compiler) && target.is_among(limit.architectures)) {
                limits_.emplace(std::pair(limit.type, limit.opset), &limit.when);
            }
        }
        for (const Limit& limit : kLimitsFromSources) {
            if (target.compiler >= limit.first_compiler && target.compiler <= limit.last_compiler) {
                limits_.emplace(std::pair(limit.type, limit.opset), &limit.when);
            }
        }
        if (const auto given = options.find("NPU_TILES"); given != options.end() && given->second != "-1") {
            tiles_ = parse_integer<std::int64_t>(given->second).value_or(tiles_);
        }
    }

    void search(const std::vector<Operation>& operations, bool is_body) {
        for (const Operation& operation : operations) {
            // The compiler works these out before it looks at them. Of such an If it keeps one branch, and we do not
            // know which.
            if (operation.outputs.empty() || operation.outputs[0].known != Known::FromData ||
                (operation.type == "If" && operation.inputs.at(0).known == Known::WhileCompiling)) {
                continue;
            }
            auto how = is_body ? std::nullopt : tensor_limit(operation, target_);
            for (auto [row, end] = limits_.equal_range({operation.type, operation.opset}); !how && row != end; ++row) {
                how = how_it_matches(*row->second, operation);
            }
            if (how) {
                add(operation, *how, "change that node.");
            } else if (const auto lookup = lookup_limit(operation, target_, tiles_)) {
                add(operation, *lookup, fmt::format("set NPU_TILES={}.", operation.inputs[0].shape[0].most));
            }
            search(operation.inner, /*is_body=*/true);
        }
    }

    /// One cause repeats in every layer of a model, so only the first node of each type is named.
    void search_shapes(const std::vector<Operation>& operations) {
        const bool has_dynamic_input = std::any_of(operations.begin(), operations.end(), [](const Operation& each) {
            return each.type == "Parameter" && is_dynamic({.shape = each.outputs.at(0).shape});
        });
        const char* hint = has_dynamic_input ? "give the inputs fixed sizes, such as [1,128], and pad shorter data. "
                                               "NPU_DYNAMIC_SHAPE_TO_STATIC=YES fixes each size at its bound."
                                             : "run the part whose shapes depend on the data on the CPU.";
        const ShapeLimits limits(operations, target_);
        std::set<std::string_view> named;
        for (std::size_t index = 0; index < operations.size(); ++index) {
            if (const auto how = limits.how_it_is_refused(index); how && named.insert(operations[index].type).second) {
                add(operations[index], *how, hint);
            }
        }
    }

    std::vector<Finding> findings;

private:
    void add(const Operation& operation, const std::string& how, std::string hint) {
        const char* verb = target_.is_older_than_measured() ? "is taken to refuse" : "refuses";
        findings.push_back({operation.name, operation.type,
                            fmt::format("Intel's compiler {} {} {} for platform {}: it takes no {}-{}{}.",
                                        target_.compiler.short_text(), verb, quote(operation.name),
                                        target_.architecture, operation.type, operation.opset, how),
                            std::move(hint)});
    }

    CompilerTarget target_;
    std::int64_t tiles_;
    std::multimap<std::pair<std::string_view, std::uint32_t>, const Conditions*> limits_;
};

}  // namespace

std::vector<Finding> find_limits(const std::vector<Operation>& operations, Version compiler,
                                 std::string_view architecture, const OptionTexts& options) {
    const CompilerTarget target{compiler, architecture};
    LimitSearch limits(target, options);
    limits.findings = find_refused_settings(options, target);
    if (!fixes_shapes_at_bounds(options)) {
        limits.search_shapes(operations);
    }
    limits.search(operations, /*is_body=*/false);
    return std::move(limits.findings);
}

}  // namespace opennpu
