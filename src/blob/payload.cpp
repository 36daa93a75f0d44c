#include "blob/payload.hpp"

#include "base/error.hpp"
#include "blob/elf.hpp"
#include "blob/virtual_payload.hpp"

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
