#include "formats/payload.hpp"

#include "base/error.hpp"
#include "formats/elf.hpp"
#include "formats/virtual_payload.hpp"

namespace opennpu {

PayloadKind payload_kind(const Source& payload) {
    if (payload.starts_with(kElfMagic)) {
        return PayloadKind::Elf;
    }
    if (payload.starts_with("NPUByte")) {
        return PayloadKind::HostExecuted;
    }
    return payload.starts_with(kVirtualMagic) ? PayloadKind::Virtual : PayloadKind::Unknown;
}

bool starts_as_npu_payload(const Source& file) {
    constexpr std::uint64_t kMachineField = 18;  // Zero for an NPU.
    const PayloadKind kind = payload_kind(file);
    return kind == PayloadKind::Elf
               ? file.size() > kMachineField + 2 && file.read(kMachineField, 2) == std::string(2, '\0')
               : kind != PayloadKind::Unknown;
}

std::optional<Source> first_graph_in(const Source& host_executed) {
    constexpr std::uint64_t kLongestProgram = std::uint64_t{4} << 20U;
    const std::string start = host_executed.read(0, std::min(host_executed.size(), kLongestProgram));
    for (std::size_t at = start.find(kElfMagic); at != std::string::npos; at = start.find(kElfMagic, at + 1)) {
        if (const Source graph = host_executed.slice(at, host_executed.size() - at); starts_as_npu_payload(graph)) {
            return graph;
        }
    }
    return std::nullopt;
}

std::vector<Port> inputs_of_payload(const Source& payload) {
    return payload_kind(payload) == PayloadKind::Virtual ? VirtualPayload::read(payload).model.inputs
                                                         : ElfFacts::read(payload).graph.inputs;
}

std::string descriptor_of_payload(const Source& payload) {
    try {
        const PayloadKind kind = payload_kind(payload);
        if (kind == PayloadKind::Elf) {
            return ElfFacts::read(payload).descriptor;
        }
        return kind == PayloadKind::Virtual ? VirtualPayload::read(payload).descriptor : "";
    } catch (const Error&) {
        return {};
    }
}

}  // namespace opennpu
