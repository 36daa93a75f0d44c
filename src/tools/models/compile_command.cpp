#include <fmt/format.h>

#include <openvino/pass/serialize.hpp>
#include <sstream>

#include "base/text.hpp"
#include "compat/profile.hpp"
#include "openvino/model/fingerprint.hpp"
#include "openvino/model/ir_in_memory.hpp"
#include "os/files.hpp"
#include "os/output_files.hpp"
#include "tools/blobs/bundle_builder.hpp"
#include "tools/blobs/check.hpp"
#include "tools/models/dispatch.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/config_file.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {
namespace {

struct Target {
    /// Empty for Intel's compiler, and for the device's own platform.
    std::string profile;
    std::string platform;
    std::filesystem::path output;
    std::optional<OfflineCompiler> compiler;
    ov::CompiledModel compiled;
    std::optional<double> estimate_ms;
};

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

std::filesystem::path output_of(const CompileFlags& flags) {
    std::filesystem::path output =
        flags.output.empty() ? flags.model.filename().replace_extension(is_bundled(flags) ? ".bundle" : ".blob")
                             : flags.output;
    if (is_standard_output(output) && !is_bundled(flags) && (flags.profiles.size() > 1 || flags.platforms.size() > 1)) {
        throw Error("Several blobs cannot go to standard output.", {}, "name a file with -o.");
    }
    return output;
}

std::vector<Target> targets_of(const CompileFlags& flags) {
    const auto or_one_empty = [](const std::vector<std::string>& list) {
        return list.empty() ? std::vector<std::string>(1) : list;
    };
    const std::filesystem::path output = output_of(flags);
    std::vector<Target> targets;
    for (const std::string& profile : or_one_empty(flags.profiles)) {
        for (const std::string& platform : or_one_empty(flags.platforms)) {
            std::string name = output.stem().string();
            name += flags.profiles.size() > 1 ? "." + load_profile(profile).name : "";
            name += flags.platforms.size() > 1 ? "." + platform : "";
            std::replace(name.begin(), name.end(), '/', '_');
            const auto path = output.parent_path() / (name + output.extension().string());
            if (std::any_of(targets.begin(), targets.end(),
                            [&](const Target& other) { return other.output == path; })) {
                throw Error(fmt::format("{} would be overwritten.", quote(path.string())),
                            "it is another target's blob.", "name each target once.");
            }
            targets.push_back({profile, platform, path});
        }
    }
    std::vector<std::filesystem::path> outputs;
    for (Target& target : targets) {
        target.output = outputs.emplace_back(is_bundled(flags) ? output : target.output);
    }
    require_no_input(outputs, {flags.model}, {flags.config});
    std::for_each(outputs.begin(), outputs.end(), OutputFiles::require_writable);
    return targets;
}

std::shared_ptr<ov::Model> model_of(const CompileFlags& flags) {
    if (!flags.shapes.empty() && flags.batch != 1) {
        throw Error("-shape and -override_model_batch_size conflict.", {}, "put the batch into -shape.");
    }
    ov::Core reader;
    const auto model = read_model_file(reader, flags.model);
    flags.shapes.empty() ? set_model_batch(*model, flags.batch, Log(LogLevel::Error))
                         : reshape_model(*model, flags.shapes);
    return with_conversions(model, flags.conversions);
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

std::optional<double> estimate_in(const std::filesystem::path& blob) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(blob, ignored) ? Candidate::from_file(blob, {}).estimate_ms : std::nullopt;
}

/// The model as a bundle stores it.
struct Portable {
    explicit Portable(const std::shared_ptr<ov::Model>& model) {
        std::ostringstream text;
        std::ostringstream bytes;
        ov::pass::Serialize(text, bytes).run_on_model(model);
        xml = std::move(text).str();
        weights = std::move(bytes).str();
    }

    /// Its constants lie in `weights`, and know their offsets there. So a weightless member can take them from it.
    std::shared_ptr<ov::Model> read() {
        return read_ir(ov::Core(), xml,
                       weights.empty() ? ov::Tensor() : ov::Tensor(ov::element::u8, {weights.size()}, weights.data()));
    }

    std::string xml;
    std::string weights;
};

void write_blobs(std::vector<Target>& targets) {
    OutputFiles files;
    for (Target& target : targets) {
        files.add(target.output, [&](std::ostream& out) { target.compiled.export_model(out); });
    }
    files.publish();
    for (Target& target : targets) {
        target.estimate_ms = is_standard_output(target.output) ? std::nullopt : estimate_in(target.output);
    }
}

void write_bundle(std::vector<Target>& targets, std::uint64_t fingerprint, std::optional<Portable> portable) {
    BundleBuilder builder;
    for (Target& target : targets) {
        std::ostringstream blob;
        target.compiled.export_model(blob);
        builder.add_blob(std::move(blob).str(), fingerprint, "the blob for " + target.profile + target.platform);
        target.estimate_ms = builder.blobs().back().estimate_ms;
    }
    if (portable) {
        builder.set_portable(std::move(portable->xml), std::move(portable->weights));
    }
    builder.write(targets[0].output);
}

void report(const std::vector<Target>& targets, bool json) {
    Json blobs = Json::array();
    std::vector<Row> rows;
    for (const Target& target : targets) {
        const std::string requirements = requirements_of(target.compiled);
        blobs.push_back({{"file", target.output.string()},
                         {"virtual", !target.profile.empty()},
                         {"requirements", text_or_null(requirements)},
                         {"estimate_ms", or_null(target.estimate_ms)}});
        rows.push_back({target.output.string(), requirements, estimate_text(or_null(target.estimate_ms)),
                        target.profile.empty() ? "" : "(virtual: it does not run on hardware)"});
    }
    json ? print_json({{"blobs", blobs}}) : print_table(rows);
}

}  // namespace

Status compile(const CompileFlags& flags) {
    const ConfigFile config = ConfigFile::read(flags.config);
    require_device(flags);
    require_no_conflict_with_raw(flags, config);
    std::vector<Target> targets = targets_of(flags);
    auto model = model_of(flags);
    const std::uint64_t fingerprint = is_bundled(flags) ? fingerprint_of(*model) : 0;
    std::optional<Portable> portable;
    if (flags.portable) {
        if (is_weightless(flags, config)) {
            transpose_weights(*model);
        }
        model = portable.emplace(model).read();
    }
    for (Target& target : targets) {
        const Progress progress(fmt::format("compiling {} {}", target.output.string(), target.platform));
        target.compiled = target.compiler.emplace(target.profile, target.platform, config)
                              .compile(model, flags.device, properties_of(flags, config));
    }
    if (is_bundled(flags)) {
        write_bundle(targets, fingerprint, std::move(portable));
    } else {
        write_blobs(targets);
    }
    if (!is_standard_output(targets[0].output)) {  // There the report would become part of the blob.
        report(targets, flags.json);
    }
    return Yes;
}

}  // namespace opennpu::cli
