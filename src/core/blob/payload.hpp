#pragma once

#include "core/blob/source.hpp"

namespace opennpu {

enum class PayloadKind { Unknown, Elf, Virtual };

PayloadKind payload_kind(const Source& payload);
/// Unlike `payload_kind`, it tells an NPU's ELF file from a program or a GPU kernel.
bool starts_as_npu_payload(const Source& file);

/// The descriptor that a payload itself holds. Empty if its kind is unknown or it cannot be read: the driver,
/// which knows its formats better than we do, has the last word on those.
std::string descriptor_of_payload(const Source& payload);

}  // namespace opennpu
