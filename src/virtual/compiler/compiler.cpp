#include "virtual/compiler/compiler.hpp"

#include <fmt/format.h>

#include <openvino/op/util/multi_subgraph_base.hpp>

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/compat/platforms.hpp"
#include "virtual/engine/arguments.hpp"
#include "virtual/engine/engine_access.hpp"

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

/// The operation, in `node` or in its bodies, that the profile refuses.
const ov::Node* refused_in(const ov::Node& node, const Faults& faults) {
    for (const std::string& type : faults.refused_operations) {
        if (equal_ignoring_case(type, node.get_type_name())) {
            return &node;
        }
    }
    if (const auto* outer = ov::as_type<const ov::op::util::MultiSubGraphOp>(&node)) {
        for (const auto& body : outer->get_functions()) {
            for (const auto& inner : body->get_ops()) {
                if (const ov::Node* refused = refused_in(*inner, faults)) {
                    return refused;
                }
            }
        }
    }
    return nullptr;
}

void require_operations(const ov::Model& model, const Faults& faults) {
    for (const auto& node : faults.refused_operations.empty() ? ov::NodeVector() : model.get_ordered_ops()) {
        if (const ov::Node* refused = refused_in(*node, faults)) {
            throw Error(fmt::format("The operation {} of type {} is not supported.",
                                    quote(refused->get_friendly_name()), refused->get_type_name()),
                        {}, "run that part on the CPU, with HETERO:NPU,CPU.");
        }
    }
}

/// A real compiler converts to the precisions in the flags. We do not, so they must be the model's own.
template <class Ports>
void require_precisions(const ParsedFlags& flags, const char* flag, const Ports& ports) {
    const auto found = flags.ports.find(flag);
    std::string_view rest = found == flags.ports.end() ? std::string_view() : found->second;
    for (const auto& port : ports) {
        const ElementType* type = find_element_type(port.get_element_type().get_type_name());
        const std::size_t at = type == nullptr ? std::string_view::npos : rest.find(fmt::format(":{}", type->flag));
        if (at == std::string_view::npos) {
            throw Error(fmt::format("The flag {} does not match the model.", flag));
        }
        rest.remove_prefix(at + 1);
    }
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
    {
        const EngineAccess engine;
        const auto model = engine.read(parts, nullptr);
        require_operations(*model, faults);
        require_precisions(parsed, "--inputs_precisions", model->inputs());
        require_precisions(parsed, "--outputs_precisions", model->outputs());
        lower_states(*model);
        payload.model = arguments_of(*model);
    }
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
    const EngineAccess engine;
    const auto model = engine.read(ModelParts::of(serialized), nullptr);
    std::string layers;
    for (const auto& node : model->get_ordered_ops()) {
        if (refused_in(*node, machine_->profile.faults) == nullptr) {
            layers += fmt::format("<{}>", node->get_friendly_name());
        }
    }
    return layers;
}

}  // namespace opennpu::virtual_npu
