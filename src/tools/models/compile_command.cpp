// `compile`: writes a blob for each target, or one bundle of them all.
#include <fmt/core.h>

#include <list>
#include <openvino/pass/serialize.hpp>
#include <sstream>

#include "base/text.hpp"
#include "compat/profile.hpp"
#include "openvino/model/fingerprint.hpp"
#include "openvino/model/ir_in_memory.hpp"
#include "os/output_files.hpp"
#include "tools/blobs/bundle_builder.hpp"
#include "tools/blobs/candidate.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/models/reports.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {
namespace {

bool is_bundled(const CompileFlags& flags) { return flags.bundle || flags.portable; }

void require_device(const CompileFlags& flags) {
    const bool has_id = flags.device.starts_with("NPU.");
    if (flags.device != "NPU" && !has_id &&
        !(flags.device.starts_with("HETERO:") && flags.device.find("NPU") != std::string::npos)) {
        throw Error(fmt::format("The device {} was refused.", quote(flags.device)),
                    "it is no NPU, or like AUTO and MULTI it cannot export a model.",
                    "use NPU, NPU.4000 or HETERO:NPU,CPU.");
    }
    if (is_bundled(flags) && flags.device.starts_with("HETERO:")) {
        throw Error("A bundle holds whole NPU blobs.", "HETERO blobs are not.", "use -d NPU.");
    }
    if (has_id && !flags.platforms.empty()) {
        throw Error(fmt::format("-d {} and --platform conflict.", printable(flags.device)), {}, "use -d NPU.");
    }
}

bool is_weightless(const CompileFlags& flags, const ConfigFile& config) {
    return flags.weightless || config.turns_on("ENABLE_WEIGHTLESS");
}

void require_no_conflict_with_raw(const CompileFlags& flags, const ConfigFile& config) {
    if (!flags.raw && !config.turns_on("NPU_EXPORT_RAW_BLOB")) {
        return;
    }
    const std::string raw = flags.raw ? "--raw_blob" : "NPU_EXPORT_RAW_BLOB";
    if (is_bundled(flags)) {
        throw Error("A bundle holds whole NPU blobs.", "raw blobs are not.", fmt::format("leave out {}.", raw));
    }
    if (is_weightless(flags, config)) {
        throw Error(fmt::format("{} and {} conflict.", flags.weightless ? "--weightless" : "ENABLE_WEIGHTLESS", raw),
                    "a raw blob does not record its init graphs, so no plugin could import it.",
                    "leave one of them out.");
    }
}

/// Throws `Error` if a blob could not be written, so that no compile is wasted.
std::vector<CompileTarget> targets_of(const CompileFlags& flags) {
    const std::filesystem::path output =
        flags.output.empty() ? flags.model.filename().replace_extension(is_bundled(flags) ? ".bundle" : ".blob")
                             : flags.output;
    if (is_standard_output(output) && !is_bundled(flags) && (flags.profiles.size() > 1 || flags.platforms.size() > 1)) {
        throw Error("Several blobs cannot go to standard output.", {}, "name a file with -o.");
    }
    const auto or_one_empty = [](const std::vector<std::string>& list) {
        return list.empty() ? std::vector<std::string>(1) : list;
    };
    std::vector<CompileTarget> targets;
    std::vector<std::filesystem::path> files;
    for (const std::string& profile : or_one_empty(flags.profiles)) {
        for (const std::string& platform : or_one_empty(flags.platforms)) {
            std::string name = output.stem().string();
            name += flags.profiles.size() > 1 ? "." + load_profile(profile).name : "";
            name += flags.platforms.size() > 1 ? "." + platform : "";
            std::replace(name.begin(), name.end(), '/', '_');
            const auto path = output.parent_path() / (name + output.extension().string());
            if (std::ranges::count(files, path) != 0) {
                throw Error(fmt::format("{} would be overwritten.", quote(path.string())),
                            "it is another target's blob.", "name each target once.");
            }
            files.push_back(path);
            targets.push_back({profile, platform, is_bundled(flags) ? output : path});
        }
    }
    const std::vector<std::filesystem::path> outputs = is_bundled(flags) ? std::vector{output} : files;
    require_no_input(outputs, {flags.model}, {flags.config});
    std::for_each(outputs.begin(), outputs.end(), OutputFiles::require_writable);
    return targets;
}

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

/// A model as the IR that a bundle stores.
struct PortableIr {
    explicit PortableIr(const std::shared_ptr<ov::Model>& model) {
        std::ostringstream text;
        std::ostringstream bytes;
        ov::pass::Serialize(text, bytes).run_on_model(model);
        xml = std::move(text).str();
        weights = std::move(bytes).str();
    }

    /// Returns a model whose constants lie in `weights` and know their offsets there, so that a weightless blob of it
    /// can take its weights from the bundle.
    std::shared_ptr<ov::Model> read() {
        return read_ir(ov::Core(), xml,
                       weights.empty() ? ov::Tensor() : ov::Tensor(ov::element::u8, {weights.size()}, weights.data()));
    }

    std::string xml;
    std::string weights;
};

void write_blobs(std::vector<CompileTarget>& targets, std::vector<ov::CompiledModel>& compiled) {
    OutputFiles files;
    for (std::size_t index = 0; index < targets.size(); ++index) {
        files.add(targets[index].output, [&](std::ostream& out) { compiled[index].export_model(out); });
    }
    files.publish();
    for (CompileTarget& target : targets) {
        if (std::error_code ignored;
            !is_standard_output(target.output) && std::filesystem::is_regular_file(target.output, ignored)) {
            target.estimate_ms = Candidate::from_file(target.output, {}).estimate_ms;
        }
    }
}

void write_bundle(std::vector<CompileTarget>& targets, std::vector<ov::CompiledModel>& compiled,
                  std::uint64_t fingerprint, std::optional<PortableIr> portable) {
    BundleBuilder builder;
    for (CompileTarget& target : targets) {
        std::ostringstream blob;
        compiled[builder.blobs().size()].export_model(blob);
        builder.add_blob(std::move(blob).str(), fingerprint, "the blob for " + target.profile + target.platform);
        target.estimate_ms = builder.blobs().back().estimate_ms;
    }
    if (portable) {
        builder.set_portable(std::move(portable->xml), std::move(portable->weights));
    }
    builder.write(targets[0].output);
}

}  // namespace

Status compile(const CompileFlags& flags) {
    const ConfigFile config = ConfigFile::read(flags.config);
    require_device(flags);
    require_no_conflict_with_raw(flags, config);
    std::vector<CompileTarget> targets = targets_of(flags);
    auto model = model_of(flags);
    const std::uint64_t fingerprint = is_bundled(flags) ? fingerprint_of(*model) : 0;
    std::optional<PortableIr> portable;
    if (flags.portable) {
        if (is_weightless(flags, config)) {
            transpose_weights(*model);
        }
        model = portable.emplace(model).read();
    }
    std::list<OfflineCompiler> compilers;
    std::vector<ov::CompiledModel> compiled;
    for (CompileTarget& target : targets) {
        const auto progress = show_progress(fmt::format("compiling {} {}", target.output.string(), target.platform));
        OfflineCompiler& compiler = compilers.emplace_back(target.profile, target.platform, config);
        compiled.push_back(compiler.compile(model, flags.device, properties_of(flags, config)));
        target.requirements = requirements_of(compiled.back());
    }
    if (is_bundled(flags)) {
        write_bundle(targets, compiled, fingerprint, std::move(portable));
    } else {
        write_blobs(targets, compiled);
    }
    if (!is_standard_output(targets[0].output)) {  // On standard output, the report would become part of the blob.
        report_compile(flags, targets);
    }
    return Yes;
}

}  // namespace opennpu::cli
