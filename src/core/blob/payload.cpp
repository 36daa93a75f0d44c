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
