#include "plugin/compile/compile_plan.hpp"

#include <fmt/format.h>

#include "compat/platforms.hpp"
#include "openvino/model/addressed_model.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {
namespace {

void require_tiles(const Settings& settings, const std::string& target, bool targets_device) {
    const Config& config = settings.config;
    const ov::Any stated = config.value(Key("NPU_MAX_TILES"), targets_device ? settings.backend->traits() : nullptr);
    std::int64_t most = stated.empty() ? std::numeric_limits<std::int64_t>::max() : stated.as<std::int64_t>();
    // A compiler silently lowers a count that its platform does not have, so the excess is refused here.
    if (const Architecture* platform = find_architecture(target); platform != nullptr && !targets_device) {
        most = std::min<std::int64_t>(most, platform->most_tiles);
    }
    const auto tiles = config.get<std::int64_t>(Key("NPU_TILES"));
    if (tiles > most && settings.filtered().is_available(Key("NPU_TILES"))) {
        throw Error(fmt::format("NPU_TILES={} was refused.", tiles), fmt::format("the target has {} tiles.", most),
                    fmt::format("use 1 to {}, or -1 to let the compiler choose.", most))
            .about("NPU_TILES");
    }
}

}  // namespace

CompilePlan::CompilePlan(const Settings& given)
    : settings(given),
      compiler(given.backend->compiler_for(given.config)),
      target(given.backend->target(given.config)),
      targets_device(given.backend->targets_device(given.config)) {
    if (target.empty()) {
        throw Error(ErrorKind::NoDevice, "There is no platform to compile for.",
                    settings.backend->why_no_device().reason(),
                    fmt::format("set NPU_PLATFORM to one of {}.", architecture_list()));
    }
    const auto& id = settings.config.get<std::string>(Key("DEVICE_ID"));
    // The target goes into the build flags, where arbitrary text must not.
    if (target != kAutoDetect && !parse_integer<unsigned>(target)) {
        throw Error(fmt::format("DEVICE_ID={} was refused.", quote(id)), "it names no device and no platform.",
                    fmt::format("use 0, or one of {}.", architecture_list()))
            .about("DEVICE_ID");
    }
    if (const std::string named = platform_of_device_id(settings.config); !named.empty() && named != target) {
        throw Error(fmt::format("NPU_PLATFORM={} and DEVICE_ID={} conflict.", target, quote(id)),
                    "they name different platforms. A device name such as NPU.4000 sets DEVICE_ID.",
                    "leave one of them out.")
            .about("NPU_PLATFORM");
    }
    require_tiles(settings, target, targets_device);
}

void CompilePlan::add_if_accepted(OptionTexts& options, const Option& option, const std::string& value) const {
    if (settings.filtered().compiler_accepts(option)) {
        options[std::string(option.key)] = value;
    }
}

bool CompilePlan::choose_serializer(const ov::Model& model, OptionTexts& options) const {
    using Serializer = ov::intel_npu::ModelSerializerVersion;
    constexpr Key kKey("NPU_MODEL_SERIALIZER_VERSION");
    const Serializer wanted = settings.config.get<Serializer>(kKey);
    const bool by_address = wanted != Serializer::ALL_WEIGHTS_COPY && settings.filtered().compiler_accepts(kKey) &&
                            compiler.takes_addresses() && can_serialize_addresses(model);
    if (wanted == Serializer::NO_WEIGHTS_COPY && !by_address) {
        throw Error("NPU_MODEL_SERIALIZER_VERSION=NO_WEIGHTS_COPY was refused.",
                    "this compiler is old or in another process, or the model holds strings.", "use AUTO.")
            .about(kKey.option().key);
    }
    add_if_accepted(options, kKey, by_address ? "NO_WEIGHTS_COPY" : "ALL_WEIGHTS_COPY");
    return by_address;
}

OptionTexts CompilePlan::query_options() const {
    OptionTexts options = settings.filtered().compiler_options();
    add_if_accepted(options, Key("NPU_PLATFORM"), target);
    if (const Setting* level = settings.config.find(Key("NPU_COMPILE_LOG_LEVEL"))) {
        add_if_accepted(options, Key("LOG_LEVEL"), level->text);
    }
    return options;
}

OptionTexts CompilePlan::compile_options(bool plugin_runs_batch) const {
    OptionTexts options = query_options();
    const auto add_unless_set = [&](const Option& option, const std::string& value) {
        if (settings.config.find(option) == nullptr) {
            add_if_accepted(options, option, value);
        }
    };
    if (targets_device) {
        add_unless_set(Key("NPU_MAX_TILES"), std::to_string(settings.backend->traits()->tiles));
        add_unless_set(Key("NPU_STEPPING"), std::to_string(settings.backend->traits()->stepping));
    }
    // The plugin runs the items of a batch at the same time, which is a throughput workload.
    if (plugin_runs_batch) {
        add_unless_set(Key("PERFORMANCE_HINT"), "THROUGHPUT");
    }
    if (settings.config.get<ov::intel_npu::BatchMode>(Key("NPU_BATCH_MODE")) == ov::intel_npu::BatchMode::AUTO) {
        // The plugin has made its choice by now, so any batch that the model still has is for the compiler.
        add_if_accepted(options, Key("NPU_BATCH_MODE"), "COMPILER");
    }
    return options;
}

Settings CompilePlan::resolved_settings() const {
    ov::AnyMap chosen{{"NPU_COMPILER_TYPE", std::string(compiler.type_name())}, {"NPU_PLATFORM", target}};
    if (settings.config.get<ov::intel_npu::BatchMode>(Key("NPU_BATCH_MODE")) == ov::intel_npu::BatchMode::AUTO) {
        chosen["NPU_BATCH_MODE"] = "COMPILER";
    }
    return {settings.config.with(chosen, Origin::Plugin), settings.backend};
}

}  // namespace opennpu
