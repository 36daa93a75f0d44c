#include "virtual/compiler/compiler.hpp"

#include <fmt/format.h>

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/compat/platforms.hpp"
#include "virtual/engine/shared_model.hpp"

namespace opennpu::virtual_npu {
namespace {

const CompilerProfile& compiler_at(const Profile& profile, Compiler::Home home) {
    const bool in_driver = home == Compiler::Home::InDriver;
    const auto& compiler = in_driver ? profile.compiler : profile.plugin_compiler;
    if (!compiler) {
        throw Refusal(ze::Result::UnsupportedFeature, fmt::format("The profile {} has no \"{}\".", quote(profile.name),
                                                                  in_driver ? "compiler" : "plugin_compiler"));
    }
    return *compiler;
}

std::optional<std::uint32_t> positive_option(const OptionTexts& options, std::string_view key) {
    const auto found = options.find(key);
    if (found == options.end() || found->second == "-1") {
        return std::nullopt;
    }
    const auto value = parse_integer<std::uint8_t>(found->second);
    if (!value || *value == 0) {
        throw Error(fmt::format("{}={} is not a number of tiles.", key, quote(found->second)));
    }
    return *value;
}

/// The operation itself, or the one in its bodies, that the profile refuses.
const protocol::Operation* refused_in(const protocol::Operation& operation, const Faults& faults) {
    for (const std::string& type : faults.refused_operations) {
        if (equal_ignoring_case(type, operation.type)) {
            return &operation;
        }
    }
    for (const protocol::Operation& inner : operation.inner) {
        if (const protocol::Operation* refused = refused_in(inner, faults)) {
            return refused;
        }
    }
    return nullptr;
}

void require_operations(const SharedModel& model, const Faults& faults) {
    if (faults.refused_operations.empty()) {
        return;
    }
    for (const protocol::Operation& operation : model.engine().call(protocol::ListOperations{model.ranges()})) {
        if (const protocol::Operation* refused = refused_in(operation, faults)) {
            throw Error(
                fmt::format("The operation {} of type {} is not supported.", quote(refused->name), refused->type), {},
                "run that part on the CPU, with HETERO:NPU,CPU.");
        }
    }
}

/// A real compiler converts to the precisions in the flags. We do not, so they must be the model's own.
void require_precisions(const ParsedFlags& flags, const char* flag, std::span<const Port> ports) {
    const auto found = flags.ports.find(flag);
    std::string_view rest = found == flags.ports.end() ? std::string_view() : found->second;
    for (const Port& port : ports) {
        const std::size_t at = rest.find(fmt::format(":{}", port.element().flag));
        if (at == std::string_view::npos) {
            throw Error(fmt::format("The flag {} does not match the model.", flag));
        }
        rest.remove_prefix(at + 1);
    }
}

/// Intel's plugin would take the payload for bytecode, and fail on it with no word of why.
void require_device_code(const OptionTexts& options) {
    if (const auto mode = options.find("NPU_COMPILATION_MODE");
        mode != options.end() && mode->second.starts_with("HostCompile")) {
        throw Error(fmt::format("NPU_COMPILATION_MODE={} was refused.", quote(mode->second)),
                    "the virtual compiler writes no host-executed blobs. Intel's plugin asks for one by itself when a "
                    "dimension other than the batch is dynamic.",
                    "pass NPU_COMPILATION_MODE=DefaultHW or NPU_COMPILER_TYPE=DRIVER, or use fixed shapes.");
    }
}

ModelSummary checked_arguments(const ModelParts& parts, const ParsedFlags& flags, const Faults& faults) {
    const SharedModel model(parts);
    require_operations(model, faults);
    protocol::Analysis analysis = model.engine().call(protocol::Analyse{model.ranges()});
    require_precisions(flags, "--inputs_precisions", std::span(analysis.arguments.inputs).first(analysis.own_inputs));
    require_precisions(flags, "--outputs_precisions",
                       std::span(analysis.arguments.outputs).first(analysis.own_outputs));
    return std::move(analysis.arguments);
}

}  // namespace

Compiler::Compiler(std::shared_ptr<Machine> machine, Home home)
    : machine_(std::move(machine)), home_(home), profile_(compiler_at(machine_->profile, home)) {}

std::string Compiler::option_list() const { return join(profile_.options, " "); }

bool Compiler::accepts(std::string_view key, const char* value) const {
    if (key == "NPU_MODEL_SERIALIZER_VERSION" && value != nullptr && std::string_view(value) == "NO_WEIGHTS_COPY") {
        return false;  // That form holds addresses, which a payload cannot keep.
    }
    return std::find(profile_.options.begin(), profile_.options.end(), key) != profile_.options.end();
}

ParsedFlags Compiler::checked_flags(std::string_view text) const {
    ParsedFlags flags = ParsedFlags::parse(text, profile_.version);
    for (const auto& [key, value] : flags.options) {
        if (!accepts(key, value.c_str())) {
            throw Error(fmt::format("The compiler does not accept {}={}.", printable(key), quote(value)));
        }
    }
    return flags;
}

Descriptor Compiler::descriptor_for(const OptionTexts& options) const {
    const Profile& local = machine_->profile;
    const std::string_view own = local.driver ? architecture_of(local.pci_id) : kAutoDetect;
    const auto named = options.find("NPU_PLATFORM");
    const std::string_view wanted = named == options.end() || named->second == kAutoDetect ? own : named->second;
    const Platform* platform = find_platform(wanted);
    if (platform == nullptr) {
        throw Error(fmt::format("The platform {} is not known.", quote(wanted)), {},
                    fmt::format("set NPU_PLATFORM to one of {}.", architecture_list()));
    }
    const std::uint32_t most_tiles = positive_option(options, "NPU_MAX_TILES")
                                         .value_or(platform->architecture == own ? local.tiles : platform->tiles);
    Descriptor descriptor{.compiler = profile_.version,
                          .platform = std::string(platform->architecture),
                          .tiles = positive_option(options, "NPU_TILES").value_or(most_tiles),
                          .elf = platform->compiler_elf,
                          .mapped_inference = platform->compiler_mapped_inference,
                          .is_virtual = true};
    if (descriptor.tiles > most_tiles) {
        throw Error(fmt::format("NPU_TILES={} was refused.", *descriptor.tiles),
                    fmt::format("the target has {} tiles.", most_tiles));
    }
    if (home_ == Home::InDriver && platform->architecture == own) {  // It writes what its own driver loads.
        const auto limit = [](std::optional<Version>& written, Version loaded) {
            written = written->packed() > loaded.packed() ? loaded : *written;
        };
        limit(descriptor.elf, local.driver->elf);
        limit(descriptor.mapped_inference, local.driver->mapped_inference);
    }
    return descriptor;
}

VirtualPayload Compiler::compile(Bytes serialized, std::string_view flags, const Allocate& allocate) const {
    const Faults& faults = machine_->profile.faults;
    ParsedFlags parsed = checked_flags(flags);
    require_device_code(parsed.options);
    VirtualPayload payload{.descriptor = descriptor_for(parsed.options).text()};
    if (machine_->traces()) {
        machine_->trace("compile", {{"compiler", home_ == Home::InDriver ? "DRIVER" : "PLUGIN"},
                                    {"ports", parsed.ports},
                                    {"options", parsed.options}});
    }
    if (!faults.compile_error.empty()) {
        throw Refusal(ze::Result::BuildFailure, faults.compile_error);
    }
    const ModelParts parts = ModelParts::of(serialized);
    payload.model = checked_arguments(parts, parsed, faults);
    payload.model.options = std::move(parsed.options);

    const std::string head = payload.head(parts.xml, parts.weights);
    std::uint8_t* const start = allocate(payload.size());
    std::uint8_t* const xml_end =
        std::copy(parts.xml.begin(), parts.xml.end(), std::copy(head.begin(), head.end(), start));
    std::fill(xml_end, start + payload.weights_offset(), 0);
    std::copy(parts.weights.begin(), parts.weights.end(), start + payload.weights_offset());
    return payload;
}

std::string Compiler::supported_layers(Bytes serialized, std::string_view flags) const {
    checked_flags(flags);
    const SharedModel model(ModelParts::of(serialized));
    std::string layers;
    for (const protocol::Operation& operation : model.engine().call(protocol::ListOperations{model.ranges()})) {
        if (refused_in(operation, machine_->profile.faults) == nullptr) {
            layers += fmt::format("<{}>", operation.name);
        }
    }
    return layers;
}

}  // namespace opennpu::virtual_npu
