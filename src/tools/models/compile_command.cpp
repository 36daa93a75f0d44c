// `compile`: writes a blob for each target, or one bundle of them all.
#include <fmt/core.h>

#include <list>
#include <openvino/pass/serialize.hpp>
#include <sstream>

#include "openvino/model/fingerprint.hpp"
#include "openvino/model/ir_in_memory.hpp"
#include "tools/models/compile_targets.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

std::shared_ptr<ov::Model> model_of(const CompileFlags& flags) {
    if (!flags.shapes.empty() && flags.batch != 1) {
        throw Error("-shape and -override_model_batch_size conflict.", {}, "put the batch into -shape.");
    }
    const auto model = read_model_file(flags.model, flags.shapes);
    if (flags.shapes.empty()) {
        set_model_batch(*model, flags.batch);
    }
    return with_conversions(model, flags);
}

ov::AnyMap properties_of(const CompileFlags& flags, const ConfigFile& config) {
    ov::AnyMap properties;
    const auto set_if = [&](bool wanted, const char* key, const ov::Any& value) {
        if (wanted) {
            properties[key] = value;
        }
    };
    set_if(flags.profile_layers, "PERF_COUNT", true);
    set_if(!flags.log_level.empty(), "LOG_LEVEL", flags.log_level);
    set_if(flags.raw, "NPU_EXPORT_RAW_BLOB", true);
    set_if(flags.weightless, "ENABLE_WEIGHTLESS", true);
    set_if(flags.weightless && config.mentions_cache(), "CACHE_MODE", "optimize_size");
    return properties;
}

/// Stores the model in `bundled` as IR, and reads it back. The constants of the result lie in `bundled.weights` and
/// know their offsets there, so that a weightless blob can take its weights from the bundle.
std::shared_ptr<ov::Model> through_ir(const std::shared_ptr<ov::Model>& model, BundledModel& bundled) {
    std::ostringstream xml;
    std::ostringstream bytes;
    ov::pass::Serialize(xml, bytes).run_on_model(model);
    bundled.xml = std::move(xml).str();
    std::string& weights = bundled.weights = std::move(bytes).str();
    return read_ir(ov::Core(), bundled.xml,
                   weights.empty() ? ov::Tensor() : ov::Tensor(ov::element::u8, {weights.size()}, weights.data()));
}

}  // namespace

ExitStatus compile(const CompileFlags& flags) {
    const ConfigFile config = ConfigFile::read(flags.config);
    const bool is_weightless = flags.weightless || config.turns_on("ENABLE_WEIGHTLESS");
    std::list<OfflineCompiler> compilers;  // They outlive the targets, which hold their compiled models.
    auto targets = plan_targets(flags, flags.raw || config.turns_on("NPU_EXPORT_RAW_BLOB"), is_weightless);
    auto model = model_of(flags);
    BundledModel bundled{.fingerprint = is_bundled(flags) ? fingerprint_of(*model) : 0};
    if (flags.portable) {
        if (is_weightless) {
            transpose_weights(*model);
        }
        model = through_ir(model, bundled);
    }
    for (CompileTarget& target : targets) {
        const auto progress = show_progress(fmt::format("compiling {} {}", target.output.string(), target.platform));
        OfflineCompiler& compiler = compilers.emplace_back(target.profile, target.platform, config);
        ov::CompiledModel compiled = compiler.compile(model, flags.device, properties_of(flags, config));
        target.requirements = requirements_of(compiled);
        target.export_blob = [compiled](std::ostream& out) mutable { compiled.export_model(out); };
    }
    write_targets(flags, targets, bundled);
    return Yes;
}

}  // namespace opennpu::cli
