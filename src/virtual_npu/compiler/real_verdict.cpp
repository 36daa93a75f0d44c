#include "virtual_npu/compiler/real_verdict.hpp"

#include <fmt/core.h>

#include "base/checksum.hpp"
#include "base/xml.hpp"
#include "formats/elf.hpp"
#include "formats/model_parts.hpp"
#include "intel_compiler/client/answers.hpp"

namespace opennpu::virtual_npu {
namespace {

/// Ignores the digits at the end of each name. OpenVINO names a node that has no name after a counter of the process,
/// so those digits differ between two runs of the same model.
std::uint64_t checksum_without_name_numbers(std::string_view xml) {
    const auto stem = [](const std::string& name) { return name.substr(0, name.find_last_not_of("0123456789") + 1); };
    return checksum(as_bytes(with_xml_attributes(xml, "//@name", stem)));
}

Json compile_for_verdict(IntelCompiler& compiler, const vcl::DeviceDesc& device, Bytes serialized,
                         const std::string& flags, bool is_weightless, std::optional<std::uint32_t> timeout) {
    std::vector<std::uint8_t> payload;
    const auto allocate = [&](std::size_t size) { return payload.resize(size), payload.data(); };
    CompilerAnswer answer = compiler.ask(
        {{.ask = is_weightless ? protocol::Ask::CompileWeightless : protocol::Ask::Compile, .device = device},
         flags,
         serialized,
         timeout},
        allocate);
    answer.require_success();
    const ElfFacts facts = ElfFacts::read(Source(payload));
    Json shapes = Json::array();
    for (const Port& output : facts.graph.outputs) {
        Json& shape = shapes.emplace_back(Json::array());
        for (const Dimension& size : output.shape) {
            shape.push_back(size.most);
        }
    }
    return {{"descriptor", answer.text.empty() ? facts.descriptor : answer.text},
            {"estimate_ms", or_null(facts.estimate_ms)},
            {"outputs", shapes}};
}

}  // namespace

std::vector<Port> add_real_verdict(VirtualPayload& head, IntelCompiler& compiler, const Profile& machine,
                                   Bytes serialized, ParsedFlags flags, bool is_weightless,
                                   std::optional<std::uint32_t> timeout) {
    if (is_weightless) {  // ONE_SHOT gives the same verdict as several calls, and its last graph is the main one.
        flags.options["NPU_SEPARATE_WEIGHTS_VERSION"] = "ONE_SHOT";
    }
    vcl::DeviceDesc device;
    if (machine.driver) {
        device = {
            .pci_id = machine.pci_id, .revision = static_cast<std::uint16_t>(machine.stepping), .tiles = machine.tiles};
    }
    // These two options do not change the answer, so they stay out of the key under which it is remembered.
    ParsedFlags telling = flags;
    telling.options.erase("LOG_LEVEL");
    telling.options.erase("COMPILATION_NUM_THREADS");
    const ModelParts parts = ModelParts::of(serialized);
    const std::string question = fmt::format(
        "accepted {} {} {} {} {} {:x} {:x}", compiler.location().identity, device.pci_id, device.revision, device.tiles,
        telling.text(), checksum(parts.weights), checksum_without_name_numbers(as_text(parts.xml)));
    // A refusal is not remembered, because Intel's compiler reports a temporary lack of memory with the same code as a
    // fault of the model.
    std::optional<Json> answer = recall_answer(question);
    if (!answer) {
        answer = compile_for_verdict(compiler, device, serialized, flags.text(), is_weightless, timeout);
        remember_answer(question, *answer);
    }
    head.descriptor = answer->at("descriptor").get<std::string>() + ";virtual=1";
    if (const Json& estimate = answer->at("estimate_ms"); !estimate.is_null()) {
        head.estimate_ms = estimate;
    }
    std::vector<Port> outputs;
    for (const Json& shape : answer->at("outputs")) {
        Port& output = outputs.emplace_back();
        for (const Json& bound : shape) {
            output.shape.push_back({0, bound});
        }
    }
    return outputs;
}

}  // namespace opennpu::virtual_npu
