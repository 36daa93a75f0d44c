// `prepare`: writes the model as the plugin would cure it, as IR that any plugin takes, and says what is left to do.
#include <fmt/core.h>

#include "base/text.hpp"
#include "compat/platforms.hpp"
#include "intel_compiler/client/location.hpp"
#include "openvino/model/ports.hpp"
#include "plugin/compile/retries.hpp"
#include "repair/dynamic_shapes.hpp"
#include "repair/edits/new_ports.hpp"
#include "repair/split/splitter.hpp"
#include "tools/models/contract_edits.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/models/ir_output.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/models/prepare_report.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {
namespace {

std::vector<std::string> architectures_of(const PrepareFlags& flags) {
    if (flags.platforms.empty() && !flags.profile.empty()) {
        return {std::string(architecture_of(load_profile(flags.profile).pci_id))};
    }
    const std::vector<std::string_view> measured = words(kMeasuredArchitectures);
    std::vector<std::string> names(measured.begin(), measured.end());
    names.resize(flags.platforms.empty() ? names.size() : 0);
    for (const std::string& written : flags.platforms) {
        if (find_architecture(names.emplace_back(platform_named(written))) == nullptr) {
            throw Error(fmt::format("--platform {} was refused.", quote(written)), "it names no platform.",
                        fmt::format("use one of {}.", architecture_list()));
        }
    }
    return names;
}

/// What the plugin refuses before it asks a compiler. Only Intel's compiler itself can bound an output.
void judge_ports(const ov::Model& model, bool may_bound_outputs, PrepareReport& report) {
    try {
        require_npu_inputs(model);
        if (!may_bound_outputs) {
            require_bounded_outputs(model);
        }
    } catch (const Error& error) {
        report.refusals.push_back({.message = error.reason(), .hint = error.hint()});
    }
    for (const auto& node : model.get_ordered_ops()) {
        if (repair::is_custom(*node)) {
            report.refusals.push_back(
                {node->get_friendly_name(), node->get_type_name(),
                 fmt::format("{} is of a type that no compiler knows.", quote(node->get_friendly_name()))});
        }
    }
}

/// Has the plugin compile the model for each platform. Returns the rules that it needed for that, and notes a refusal.
repair::RuleNames ask_compiler(const std::shared_ptr<ov::Model>& model, const PrepareFlags& flags,
                               const ConfigFile& config, PrepareReport& report) {
    repair::RuleNames needed;
    for (const std::string& platform : report.platforms) {
        const auto progress = show_progress("compiling for " + platform);
        OfflineCompiler compiler(flags.profile, platform, config);
        try {
            const ov::AnyMap cures{{"OPENNPU_REPAIR", true}, {"OPENNPU_SPLIT", false}};
            for (const Repair& repair : report_of(compiler.compile(model, "NPU", cures)).repairs) {
                if (repair.cure == kFewerTiles) {
                    report.refusals.push_back(
                        {.message = fmt::format("For platform {} it needs fewer tiles.", platform),
                         .hint = "set NPU_TILES=2, or else 1. OpenNPU's plugin does that itself."});
                } else {
                    needed.insert(repair.cure);
                }
            }
        } catch (const Error& error) {
            if (!is_verdict(error) && error.kind() != ErrorKind::TimedOut) {
                throw;
            }
            report.refusals.push_back({.message = fmt::format("For platform {}: {}", platform, error.reason()),
                                       .hint = error.kind() == ErrorKind::TimedOut
                                                   ? error.hint()
                                                   : "find the part that it refuses with `opennpu reduce`."});
            break;
        }
    }
    return needed;
}

void explain_refusal(const ov::Model& model, const OptionTexts& options, PrepareReport& report) {
    report.has_unbounded_input = find_unbounded_input(model).has_value();
    try {
        double least = 1;
        for (const std::string& platform : report.platforms) {
            least = std::min(least,
                             repair::Splitter(model, {{kLastMeasuredCompiler, platform}, options}).stage().npu_share);
        }
        report.npu_share = least;
    } catch (const Error&) {  // The model cannot be split, so the report does not offer that.
    }
}

void explain_shapes(const ov::Model& model, PrepareReport& report) {
    const repair::DynamicShapes dynamic = repair::find_dynamic_shapes(model);
    for (const auto& node : dynamic.origins) {
        report.dynamic_from.push_back(
            {node->get_friendly_name(), node->get_type_name(), node->get_output_partial_shape(0).to_string()});
    }
    if (dynamic.cut) {
        report.cut = {repair::name_for_cut(*dynamic.cut), {}, dynamic.cut->get_partial_shape().to_string()};
    }
}

}  // namespace

ExitStatus prepare(const PrepareFlags& flags) {
    std::vector<std::filesystem::path> others = files_of_edits(flags.edits);
    others.push_back(flags.config);
    require_free_ir(flags.output, flags.model, others);
    const ConfigFile config = ConfigFile::read(flags.config).without_cache();
    const bool has_compiler = !flags.profile.empty() || !find_intel_compilers().empty();
    PrepareReport report{.platforms = architectures_of(flags)};
    EditedModel edited = read_edited_model(flags.model, flags.shapes, flags.edits);
    report.changes = std::move(edited.changes);

    const OptionTexts options = options_for_limits(config);
    repair::Repaired repaired = repair::repair_for_all(*edited.model, report.platforms, options, {});
    report.made.add(repaired.repairs);
    report.refusals = std::move(repaired.findings);
    judge_ports(*edited.model, /*may_bound_outputs=*/has_compiler && flags.profile.empty(), report);
    report.was_compiled = has_compiler && report.refusals.empty();
    if (const auto needed =
            report.was_compiled ? ask_compiler(edited.model, flags, config, report) : repair::RuleNames();
        !needed.empty()) {
        report.made.add(repair::repair_for_all(*edited.model, report.platforms, options, needed).repairs);
    }
    write_ir(edited.model, flags.output);
    explain_shapes(*edited.model, report);
    if (!report.refusals.empty()) {
        explain_refusal(*edited.model, options, report);
    }
    return report.print(flags);
}

}  // namespace opennpu::cli
