#include "core/compat/compiler_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "core/base/text.hpp"

namespace opennpu {
namespace {

constexpr Version kLastMeasuredCompiler{8, 5};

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
    /// Empty for all.
    std::string_view architectures;
    Conditions when;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): the rows give their lengths.
constexpr Limit kMeasuredLimits[]{

#include "core/compat/measured_limits.inc"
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
std::optional<std::string> tensor_limit(const Operation& operation, Version compiler, std::string_view architecture) {
    const Operand& tensor = operation.outputs.at(0);
    const auto is_unbounded = [](const Operand& each) { return each.is_unbounded; };
    const bool takes_unbounded = std::any_of(operation.inputs.begin(), operation.inputs.end(), is_unbounded);
    if (takes_unbounded && operation.type.starts_with("Reduce")) {
        return " over a tensor that has no bound";
    }
    if (compiler < kFirstMeasuredCompiler) {  // Their front ends throw on a size without a bound, but for these two.
        const bool is_origin = tensor.is_unbounded && !takes_unbounded && !has_word("Range Reshape", operation.type);
        return is_origin ? std::optional(" with a result that has no bound") : std::nullopt;
    }
    if (!has_word("Parameter Result", operation.type)) {
        return std::nullopt;
    }
    const bool lacks_type = has_word("u1 f8e8m0 f4e2m1", tensor.type) ||
                            (has_word("f8e4m3 f8e5m2", tensor.type) && has_word("3720 4000", architecture));
    if (lacks_type || tensor.rank > 5) {
        return lacks_type ? " of type " + tensor.type : fmt::format(" of rank {}", tensor.rank);
    }
    return tensor.is_empty && operation.type == "Result" ? std::optional(" that is empty") : std::nullopt;
}

class LimitSearch {
public:
    LimitSearch(Version compiler, std::string_view architecture) : compiler_(compiler), architecture_(architecture) {
        const Version like = std::min(compiler, kLastMeasuredCompiler);
        for (const auto table : {std::span<const Limit>(kMeasuredLimits), std::span<const Limit>(kLimitsFromSources)}) {
            for (const Limit& limit : table) {
                if (like >= limit.first_compiler && like <= limit.last_compiler &&
                    (limit.architectures.empty() || has_word(limit.architectures, architecture))) {
                    limits_.emplace(std::pair(limit.type, limit.opset), &limit.when);
                }
            }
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
            auto how = is_body ? std::nullopt : tensor_limit(operation, compiler_, architecture_);
            for (auto [row, end] = limits_.equal_range({operation.type, operation.opset}); !how && row != end; ++row) {
                how = how_it_matches(*row->second, operation);
            }
            if (how) {
                findings.push_back({operation.name, operation.type,
                                    fmt::format("Intel's compiler {} refuses {} for platform {}: it takes no {}-{}{}.",
                                                compiler_.short_text(), quote(operation.name), architecture_,
                                                operation.type, operation.opset, *how)});
            }
            search(operation.inner, /*is_body=*/true);
        }
    }

    std::vector<Finding> findings;

private:
    Version compiler_;
    std::string_view architecture_;
    std::multimap<std::pair<std::string_view, std::uint32_t>, const Conditions*> limits_;
};

}  // namespace

std::vector<Finding> find_limits(const std::vector<Operation>& operations, Version compiler,
                                 std::string_view architecture) {
    LimitSearch limits(compiler, architecture);
    limits.search(operations, /*is_body=*/false);
    return std::move(limits.findings);
}

}  // namespace opennpu
