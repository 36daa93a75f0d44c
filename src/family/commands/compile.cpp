#include <fmt/format.h>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/compat/profile.hpp"
#include "family/commands/commands.hpp"
#include "family/running/config_file.hpp"
#include "family/running/model_editing.hpp"
#include "front/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

struct Target {
    /// Empty for Intel's compiler, and for the device's own platform.
    std::string profile;
    std::string platform;
    std::filesystem::path output;
    /// A HETERO model needs its core until it has been exported.
    std::optional<ov::Core> core;
    ov::CompiledModel compiled;
};

void require_device(const CompileFlags& flags) {
    const bool has_id = flags.device.starts_with("NPU.");
    if (flags.device != "NPU" && !has_id &&
        !(flags.device.starts_with("HETERO:") && flags.device.find("NPU") != std::string::npos)) {
        throw Error(fmt::format("The device {} was refused.", quote(flags.device)),
                    "it is no NPU, or like AUTO and MULTI it cannot export a model.",
                    "use NPU, NPU.4000 or HETERO:NPU,CPU.");
    }
    if (has_id && !flags.platforms.empty()) {
        throw Error(fmt::format("-d {} and --platform conflict.", printable(flags.device)), {}, "use -d NPU.");
    }
}

bool is_an_input(const std::filesystem::path& path, const CompileFlags& flags) {
    const auto weights = std::filesystem::path(flags.model).replace_extension(".bin");
    const std::array inputs{flags.model, flags.model.extension() == ".xml" ? weights : flags.model, flags.config};
    std::error_code ignored;
    return std::any_of(inputs.begin(), inputs.end(),
                       [&](const auto& input) { return std::filesystem::equivalent(path, input, ignored); });
}

std::vector<Target> targets_of(const CompileFlags& flags) {
    const auto or_one_empty = [](const std::vector<std::string>& list) {
        return list.empty() ? std::vector<std::string>(1) : list;
    };
    const std::filesystem::path output =
        flags.output.empty() ? flags.model.filename().replace_extension(".blob") : flags.output;
    std::vector<Target> targets;
    for (const std::string& profile : or_one_empty(flags.profiles)) {
        for (const std::string& platform : or_one_empty(flags.platforms)) {
            std::string name = output.stem().string();
            name += flags.profiles.size() > 1 ? "." + load_profile(profile).name : "";
            name += flags.platforms.size() > 1 ? "." + platform : "";
            std::replace(name.begin(), name.end(), '/', '_');
            const auto path = output.parent_path() / (name + output.extension().string());
            if (is_an_input(path, flags) || std::any_of(targets.begin(), targets.end(),
                                                        [&](const Target& other) { return other.output == path; })) {
                throw Error(fmt::format("{} would be overwritten.", quote(path.string())),
                            "it is the model, its weights, the config file, or another target's blob.",
                            "choose another name.");
            }
            targets.push_back({profile, platform, path});
        }
    }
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

ov::AnyMap properties_of(const CompileFlags& flags, const ConfigFile& config, const Target& target) {
    ov::AnyMap properties = config.properties();
    if (properties.contains("OPENNPU_VIRTUAL")) {
        throw config.locate(
            Error("OPENNPU_VIRTUAL was refused.", "only --virtual asks for a virtual blob.", "remove the line."));
    }
    const auto set_if = [&](bool wanted, const char* key, const ov::Any& value) {
        if (wanted) {
            properties[key] = value;
        }
    };
    set_if(flags.profile_layers, "PERF_COUNT", true);
    set_if(!flags.log_level.empty(), "LOG_LEVEL", flags.log_level);
    set_if(flags.raw, "NPU_EXPORT_RAW_BLOB", true);
    set_if(!target.platform.empty(), "NPU_PLATFORM", target.platform);
    return properties;
}

ov::CompiledModel compile_for(Target& target, const std::shared_ptr<ov::Model>& model, const CompileFlags& flags,
                              const ConfigFile& config) {
    ov::Core& core = target.core.emplace(make_core(PluginChoice::OpenNpu, target.profile));
    // Any machine may compile for any platform, and nothing is going to run here.
    core.set_property("NPU", {{"NPU_COMPILER_TYPE", "PREFER_PLUGIN"}, {"NPU_DEFER_WEIGHTS_LOAD", true}});
    const ov::AnyMap properties = properties_of(flags, config, target);
    const Progress progress("compiling " + target.output.string());
    try {
        ov::CompiledModel compiled = core.compile_model(model, flags.device, properties);
        if (target.profile.empty() && requirements_of(compiled).find("virtual=1") != std::string::npos) {
            throw Error("The blob was not written.", "the compiler that was found is the virtual one.",
                        "pass --virtual if that is meant.");
        }
        return compiled;
    } catch (const std::exception& error) {
        const std::string message = message_of(error);
        if (target.profile.empty() && (message.find("There is no NPU") != std::string::npos ||
                                       message.find("There is no compiler") != std::string::npos)) {
            throw Error(
                "There is no NPU compiler for that target here.", Error::from_text(message).reason(),
                "Intel's is libopenvino_intel_npu_compiler_loader.so, in OpenVINO's archives for Ubuntu and in "
                "Intel's NPU driver. Name it in OPENNPU_COMPILER_LIBRARY, and the target with --platform. For a "
                "blob that runs only on the virtual NPU, pass --virtual lunar-lake.");
        }
        throw config.locate(error);
    }
}

}  // namespace

Status compile(const CompileFlags& flags) {
    const ConfigFile config = flags.config.empty() ? ConfigFile() : ConfigFile::read(flags.config);
    require_device(flags);
    std::vector<Target> targets = targets_of(flags);
    const auto model = model_of(flags);
    for (Target& target : targets) {  // All before any is written, so that a refusal changes no file.
        target.compiled = compile_for(target, model, flags, config);
    }
    Json blobs = Json::array();
    std::vector<Row> rows;
    for (Target& target : targets) {
        write_file(target.output, [&](std::ostream& out) { target.compiled.export_model(out); });
        const std::string requirements = requirements_of(target.compiled);
        blobs.push_back({{"file", target.output.string()},
                         {"virtual", !target.profile.empty()},
                         {"requirements", text_or_null(requirements)}});
        rows.push_back({target.output.string(), requirements,
                        target.profile.empty() ? "" : "(virtual: it does not run on hardware)"});
    }
    flags.json ? print_json({{"blobs", blobs}}) : print_table(rows);
    return Yes;
}

}  // namespace opennpu::cli
