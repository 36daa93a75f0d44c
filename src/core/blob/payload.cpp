#include "core/blob/payload.hpp"

#include "core/base/error.hpp"
#include "core/blob/elf.hpp"
#include "core/blob/virtual_payload.hpp"

namespace opennpu {

PayloadKind payload_kind(const Source& payload) {
    if (payload.starts_with(kElfMagic)) {
        return PayloadKind::Elf;
    }
    return payload.starts_with(kVirtualMagic) ? PayloadKind::Virtual : PayloadKind::Unknown;
}

bool starts_as_npu_payload(const Source& file) {
    constexpr std::uint64_t kMachineField = 18;  // Zero for an NPU.
    return file.starts_with(kVirtualMagic) || (file.starts_with(kElfMagic) && file.size() > kMachineField + 2 &&
                                               file.read(kMachineField, 2) == std::string(2, '\0'));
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
