#include "virtual/compiler/compiler.hpp"

#include <fmt/format.h>

#include "core/base/json.hpp"
#include "core/base/log.hpp"
#include "core/base/text.hpp"
#include "core/compat/built_in_profiles.hpp"
#include "core/compat/compiler_limits.hpp"
#include "core/compat/platforms.hpp"
#include "virtual/compiler/given_model.hpp"
#include "virtual/compiler/real_verdict.hpp"
#include "virtual/compiler/weightless.hpp"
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
const Operation* refused_in(const Operation& operation, const Faults& faults) {
    for (const std::string& type : faults.refused_operations) {
        if (equal_ignoring_case(type, operation.type)) {
            return &operation;
        }
    }
    for (const Operation& inner : operation.inner) {
        if (const Operation* refused = refused_in(inner, faults)) {
            return refused;
        }
    }
    return nullptr;
}

void require_operations(const SharedModel& model, const Faults& faults) {
    if (faults.refused_operations.empty()) {
        return;
    }
    for (const Operation& operation : model.engine().call(protocol::ListOperations{model.ranges()})) {
        if (const Operation* refused = refused_in(operation, faults)) {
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

protocol::Analysis checked_analysis(const ModelParts& parts, const ParsedFlags& flags, const Faults& faults,
                                    std::vector<Port> bounded) {
    const SharedModel model(parts);
    require_operations(model, faults);
    protocol::Analysis analysis =
        model.engine().call(protocol::Analyse{model.ranges(), {.outputs = std::move(bounded)}});
    require_precisions(flags, "--inputs_precisions", std::span(analysis.arguments.inputs).first(analysis.own_inputs));
    require_precisions(flags, "--outputs_precisions",
                       std::span(analysis.arguments.outputs).first(analysis.own_outputs));
    return analysis;
}

void report_limits(const Machine& machine, const std::vector<Finding>& findings, const OptionTexts& options) {
    if (findings.empty()) {
        return;
    }
    for (const Finding& finding : findings) {
        machine.record_finding("compiler", finding);
    }
    const std::string text =
        findings[0].message + (findings.size() > 1 ? fmt::format(" It refuses {} more.", findings.size() - 1) : "");
    if (machine.profile.strict) {
        throw Error("The model would not compile on that machine.", text,
                    "change that node. +real-compiler asks the compiler itself.");
    }
    if (!options.contains("LOG_LEVEL") || options.at("LOG_LEVEL") != "LOG_NONE") {
        Log(LogLevel::Error)
            .notice(text + " The virtual NPU runs the model all the same, unless its profile has +strict.");
    }
}

}  // namespace

Compiler::Compiler(std::shared_ptr<Machine> machine, Home home) : machine_(std::move(machine)), home_(home) {
    const Profile& profile = machine_->profile;
    // A machine with no compiler in the plugin has an old driver, whose own compiler we do not have.
    if (profile.real_compiler && (home == Home::InPlugin || (profile.compiler && profile.plugin_compiler))) {
        intel_ = IntelCompiler::here();
    } else {
        profile_ = &compiler_at(profile, home);
    }
}

std::string Compiler::option_list() const {
    if (intel_) {
        return intel_->option_list();
    }
    std::vector<std::string> listed = profile_->options;
    std::erase_if(listed, [&](const std::string& key) { return !is_listed_by_compiler(key, version()); });
    return join(listed, " ");
}

bool Compiler::accepts(std::string_view key, const char* value) const {
    return intel_ ? intel_->accepts(key, value)
                  : std::count(profile_->options.begin(), profile_->options.end(), key) != 0;
}

ParsedFlags Compiler::checked_flags(std::string_view text) const {
    ParsedFlags flags = ParsedFlags::parse(text, version());
    for (const auto& [key, value] : flags.options) {
        if (!intel_ && !accepts(key, value.c_str())) {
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
    const Architecture* target = find_architecture(platform_named(wanted));
    if (target == nullptr) {
        throw Error(fmt::format("The platform {} is not known.", quote(wanted)), {},
                    fmt::format("set NPU_PLATFORM to one of {}.", architecture_list()));
    }
    const auto has = [&](const char* key, const char* value) {
        return options.contains(key) && options.at(key) == value;
    };
    const std::uint32_t most_tiles =
        positive_option(options, "NPU_MAX_TILES").value_or(target->name == own ? local.tiles : target->most_tiles);
    const std::uint32_t chosen_tiles =
        positive_option(options, "NPU_TILES")
            .value_or(has("PERFORMANCE_HINT", "THROUGHPUT") ? target->throughput_tiles : target->usual_tiles);
    Descriptor descriptor{
        .compiler = version(),
        .platform = std::string(target->name),
        .tiles = std::min({chosen_tiles, most_tiles, target->most_tiles}),
        .elf = target->elf,
        .mapped_inference = has("NPU_TURBO", "YES") ? target->turbo_mapped_inference : target->mapped_inference,
        .is_virtual = true};
    if (home_ == Home::InDriver && target->name == own) {  // It writes what its own driver loads.
        const auto limit = [](std::optional<Version>& written, Version loaded) {
            written = written->packed() > loaded.packed() ? loaded : *written;
        };
        limit(descriptor.elf, local.driver->elf);
        limit(descriptor.mapped_inference, local.driver->mapped_inference);
    }
    return descriptor;
}

std::string Compiler::build(Bytes serialized, std::string_view flags, bool is_one_shot,
                            const vcl::Allocate& allocate) const {
    const Faults& faults = machine_->profile.faults;
    ParsedFlags parsed = checked_flags(flags);
    require_device_code(parsed.options);
    VirtualPayload payload{.descriptor = intel_ ? "" : descriptor_for(parsed.options).text()};
    if (machine_->traces()) {
        machine_->trace("compile", {{"compiler", home_ == Home::InDriver ? "DRIVER" : "PLUGIN"},
                                    {"ports", parsed.ports},
                                    {"options", parsed.options}});
    }
    if (!faults.compile_error.empty()) {
        throw Refusal(ze::Result::BuildFailure, faults.compile_error);
    }
    const auto call = parsed.options.extract("WS_COMPILE_CALL_NUMBER");
    const std::size_t call_number = call ? parse_integer<std::uint16_t>(call.mapped()).value_or(0) : 0;
    const bool is_weightless = is_one_shot || call;
    GivenModel given(serialized);
    const ModelParts& parts = given.parts();
    RealVerdict real;
    if (intel_) {
        real = real_verdict(*intel_, machine_->profile, serialized, parsed, is_weightless);
        payload.descriptor = real.descriptor + ";virtual=1";
        payload.estimate_ms = real.estimate_ms;
    } else if (machine_->profile.real_compiler) {
        Log(LogLevel::Error)
            .notice(fmt::format("Intel's compiler did not judge this model: it went to the driver's own compiler {}. "
                                "Set NPU_COMPILER_TYPE=PLUGIN.",
                                version().short_text()));
    }
    protocol::Analysis analysis = checked_analysis(parts, parsed, faults, std::move(real.outputs));
    if (!intel_ && call_number == 0) {
        report_limits(*machine_,
                      find_limits(analysis.operations, version(), Descriptor::parse(payload.descriptor).platform),
                      parsed.options);
    }
    payload.model = std::move(analysis.arguments);
    payload.model.options = std::move(parsed.options);
    if (is_weightless) {
        const std::vector<std::string> graphs = weightless_payloads(payload, parts, analysis.original_weights);
        for (const std::string& graph :
             is_one_shot ? std::span(graphs) : std::span(graphs).subspan(std::min(call_number, graphs.size() - 1), 1)) {
            std::copy(graph.begin(), graph.end(), allocate(graph.size()));
        }
        return payload.descriptor;
    }
    const std::string head = payload.head(parts.xml, parts.weights);
    std::uint8_t* const start = allocate(payload.size());
    std::uint8_t* const xml_end =
        std::copy(parts.xml.begin(), parts.xml.end(), std::copy(head.begin(), head.end(), start));
    std::fill(xml_end, start + payload.weights_offset(), 0);
    given.move_weights_to(start + payload.weights_offset());
    return payload.descriptor;
}

std::string Compiler::supported_layers(Bytes serialized, std::string_view flags) const {
    checked_flags(flags);
    const GivenModel given(serialized);
    const SharedModel model(given.parts());
    std::string layers;
    for (const Operation& operation : model.engine().call(protocol::ListOperations{model.ranges()})) {
        if (refused_in(operation, machine_->profile.faults) == nullptr) {
            layers += fmt::format("<{}>", operation.name);
        }
    }
    return layers;
}

}  // namespace opennpu::virtual_npu
