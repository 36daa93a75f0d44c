// What Intel's compiler refuses among its own settings.

#include <fmt/core.h>

#include <charconv>

#include "compat/limits/compiler_limits.hpp"

namespace opennpu {
namespace {

enum class SettingType { Boolean, Integer, Real, Text };
/// The generated table spells it so.
using Value = SettingType;

/// A row of measured_settings.inc: a name that NPU_COMPILATION_MODE_PARAMS may hold.
struct ModeSetting {
    std::string_view name;
    Version first_compiler, last_compiler;
    std::string_view architectures;
    Value value;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): the rows give their lengths.
constexpr ModeSetting kSettings[]{

#include "compat/limits/measured_settings.inc"
};

/// What compute-layers-with-higher-precision may list: the compiler's own names for operations.
constexpr std::string_view kLayerNames[]{

#include "compat/limits/measured_layer_names.inc"
};
// NOLINTEND(modernize-avoid-c-arrays)

/// Settings that the compiler's public source of December 2024 has, and the measured compilers do not.
constexpr std::string_view kEarlierSettings =
    "available-cmx-memory constant-folding-in-background constant-folding-in-background-cache-clean-threshold "
    "constant-folding-in-background-collect-statistics constant-folding-in-background-memory-usage-limit "
    "constant-folding-in-background-num-threads constant-fusion convert-avg-pool-to-dw-conv "
    "convert-precision-to-fp16 debatching debatching-extra-args dma-ooo enable-activity-factor "
    "enable-adaptive-stripping enable-color-bin-physical-barrier-assignment enable-control-graph-split "
    "enable-convolution-mixed-precision-decomposition enable-dynamic-quant enable-fp16-to-u8-mixed-mode "
    "enable-handle-u16-fake-quantize enable-in-place-eltwise enable-m2i enable-mc-side-loading-dump "
    "enable-memory-side-cache enable-partial-workload-management enable-sw-kernel-prefetching-reserve-mem "
    "enable-weights-dynamic-dequantization expand-activation-channels fuse-mvn6-scale-bias fuse-permute-quantize "
    "fuse-permute-quantize-expand fuse-scales-to-accumulate group-async-execute-ops handle-asymmetric-strides "
    "handle-large-kernel handle-large-pads handle-large-strides low-precision m2i-profiling map-interpolate-on-dpu "
    "merge-fake-quant model-hash move-multiply-post-fc-for-dynamic-quant num-of-dma-ports num-of-dpu-groups "
    "optimize-copies optimize-scale-shift-to-depthwise optimize-slice-expand optimize-slice-with-stride "
    "propagate-quant-dequant revision-id share-wait-and-update-barriers simple-schedule "
    "split-conv-with-multiple-fq support-nce-op-insertion upstream-slice vpunn-cost wlm-barriers-threshold "
    "wlm-rollback";

struct Complaint {
    std::string why;
    std::string hint;
};

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& known) {
    const auto meant = nearest(typed, known);
    return meant ? fmt::format("did you mean {}?", *meant) : "leave it out.";
}

/// Splits the settings at each space that is not inside braces or single quotes.
std::vector<std::string_view> entries_in(std::string_view text) {
    std::vector<std::string_view> entries;
    std::size_t start = 0;
    int depth = 0;
    bool is_quoted = false;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        if (at == text.size() || (text[at] == ' ' && depth == 0 && !is_quoted)) {
            entries.push_back(text.substr(start, at - start));
            start = at + 1;
        } else {
            depth += static_cast<int>(text[at] == '{') - static_cast<int>(text[at] == '}');
            is_quoted = is_quoted != (text[at] == '\'');
        }
    }
    std::erase(entries, "");
    return entries;
}

std::string_view unwrapped(std::string_view value) {
    const bool is_wrapped = value.size() >= 2 && ((value.front() == '{' && value.back() == '}') ||
                                                  (value.front() == '\'' && value.back() == '\''));
    return is_wrapped ? trim(value.substr(1, value.size() - 2)) : value;
}

std::optional<std::int64_t> integer_in(std::string_view text) {
    return text.starts_with("0x") ? parse_integer<std::int64_t>(text.substr(2), 16) : parse_integer<std::int64_t>(text);
}

bool is_real(std::string_view text) {
    double number = 0;
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    const char* const last = text.data() + text.size();
    return std::from_chars(text.data(), last, number).ptr == last;
}

std::optional<Complaint> about_layers(std::string_view list) {
    for (const std::string_view layer : split(list, ',')) {
        if (!layer.empty() && std::count(std::begin(kLayerNames), std::end(kLayerNames), layer) == 0) {
            return Complaint{fmt::format("it has no layer {}", quote(layer)),
                             did_you_mean(layer, {std::begin(kLayerNames), std::end(kLayerNames)})};
        }
    }
    return std::nullopt;
}

std::optional<Complaint> about_value(const ModeSetting& setting, std::string_view value, CompilerTarget target) {
    const auto unless = [](bool is_right, const char* wanted) {
        return is_right ? std::nullopt
                        : std::optional(Complaint{"that is no value for it", fmt::format("give it {}.", wanted)});
    };
    if (setting.name == "compute-layers-with-higher-precision") {
        return about_layers(value);
    }
    if (setting.name == "performance-hint-override") {
        return unless(value == "latency" || value == "efficiency", "latency or efficiency");
    }
    if (setting.name == "optimization-level" && target.is_among("4000")) {  // Other platforms take any integer.
        const std::int64_t level = integer_in(value).value_or(-1);
        return unless(level >= 0 && level <= 3, "0, 1, 2 or 3");
    }
    switch (setting.value) {
        case Value::Boolean:
            return unless(value.empty() || has_word("true True TRUE 1 false False FALSE 0", value), "true or false");
        case Value::Integer:
            return unless(integer_in(value).has_value(), "an integer");
        case Value::Real:
            return unless(is_real(value), "a number");
        case Value::Text:
            break;
    }
    return std::nullopt;
}

std::optional<Complaint> about_entry(std::string_view entry, CompilerTarget target) {
    const std::string_view name = entry.substr(0, entry.find('='));
    const bool is_measured = has_word(kMeasuredArchitectures, target.architecture);
    std::vector<std::string> known;
    for (const ModeSetting& setting : kSettings) {
        if (target.is_like(setting.first_compiler, setting.last_compiler) &&
            (!is_measured || target.is_among(setting.architectures))) {
            if (setting.name == name) {
                return about_value(setting, unwrapped(entry.substr(std::min(entry.size(), name.size() + 1))), target);
            }
            known.emplace_back(setting.name);
        }
    }
    if (target.is_older_than_measured() && has_word(kEarlierSettings, name)) {
        return std::nullopt;
    }
    return Complaint{"it has no such setting", did_you_mean(name, known)};
}

}  // namespace

std::vector<Finding> find_refused_settings(const OptionTexts& options, CompilerTarget target) {
    const std::string_view settings = option_text(options, "NPU_COMPILATION_MODE_PARAMS");
    // Each mode has settings of its own, and only the usual one was measured.
    if (const std::string_view mode = option_text(options, "NPU_COMPILATION_MODE");
        !mode.empty() && mode != "DefaultHW") {
        return {};
    }
    std::vector<Finding> findings;
    const auto add = [&](std::string_view entry, const Complaint& complaint) {
        findings.push_back({.message = fmt::format(
                                "Intel's compiler {} refuses {} in NPU_COMPILATION_MODE_PARAMS for platform {}: {}.",
                                target.compiler.short_text(), quote(entry), target.architecture, complaint.why),
                            .hint = complaint.hint});
    };
    if (settings.starts_with(' ')) {
        add(settings, {"it starts with a space", "leave that out."});
    }
    for (const std::string_view entry : entries_in(settings)) {
        if (const auto complaint = about_entry(entry, target)) {
            add(entry, *complaint);
        }
    }
    return findings;
}

}  // namespace opennpu
