#include "front/inspecting/blob.hpp"

#include "core/base/error.hpp"
#include "core/base/page_buffer.hpp"
#include "core/blob/elf.hpp"
#include "core/blob/virtual_payload.hpp"

namespace opennpu {
namespace {

/// Returns the payload's own size, without padding.
std::uint64_t read_from_payload(const Source& payload, Blob& blob) {
    std::uint64_t size = payload.size();
    std::string descriptor;
    if (blob.payload == PayloadKind::Virtual) {
        VirtualPayload head = VirtualPayload::read(payload);
        size = head.size();
        descriptor = std::move(head.descriptor);
        blob.model = std::move(head.model);
    } else if (blob.payload == PayloadKind::Elf) {
        ElfFacts facts = ElfFacts::read(payload);
        size = facts.size;
        descriptor = std::move(facts.descriptor);
        blob.model.name = std::move(facts.model_name);
    }
    if (blob.descriptor.empty()) {
        blob.descriptor = std::move(descriptor);
    }
    return size;
}

}  // namespace

Blob Blob::read(const Source& bytes, bool may_be_bare) {
    Blob blob{bytes};
    const bool is_bare = may_be_bare && !bytes.ends_with(kContainerMagic) && starts_as_npu_payload(bytes);
    if (!is_bare) {
        blob.container = Container::read(bytes);
        blob.descriptor = blob.container->metadata.descriptor;
    }
    const Source payload = is_bare ? bytes : bytes.slice(0, blob.container->payload_size);
    blob.payload_size = payload.size();
    blob.payload = !is_bare && blob.container->metadata.encrypted ? PayloadKind::Unknown : payload_kind(payload);
    try {
        const std::uint64_t end = read_from_payload(payload, blob);
        const std::string after =
            is_bare ? payload.read(end, std::min<std::uint64_t>(payload.size() - end, 2 * kPageSize)) : "";
        if (after.find_first_not_of('\0') != std::string::npos) {
            throw Error("This is not a whole NPU blob.",
                        "it has metadata but does not end with it: it was cut short, or added to.",
                        "copy the file again.");
        }
    } catch (const Error&) {
        // Our ELF reader may be the one at fault, so it condemns no blob whose metadata is sound.
        if (is_bare || blob.payload == PayloadKind::Virtual) {
            throw;
        }
    }
    if (!is_bare && blob.container->provenance) {
        blob.model = blob.container->provenance->model;
    }
    return blob;
}

bool Blob::verify() const {
    const Source stored = bytes.slice(0, payload_size);
    if (container && container->provenance) {
        container->require_checksum(stored.checksum());
        return true;
    }
    if (payload == PayloadKind::Virtual) {
        VirtualPayload::read(stored).verify_body(stored);
    }
    return payload == PayloadKind::Virtual;
}

}  // namespace opennpu
