#pragma once

#include "formats/port.hpp"
#include "formats/source.hpp"

namespace opennpu {

enum class PayloadKind { Unknown, Elf, Virtual, HostExecuted };

PayloadKind payload_kind(const Source& payload);
/// Unlike `payload_kind`, it tells an NPU's ELF file from a program or a GPU kernel.
bool starts_as_npu_payload(const Source& file);

/// The first graph inside a host-executed payload, up to that payload's end. Nothing if none is in sight.
std::optional<Source> first_graph_in(const Source& host_executed);

/// Its graph's input arguments. Throws `Error` if it cannot be read.
std::vector<Port> inputs_of_payload(const Source& payload);

/// The descriptor that a payload itself holds. Empty if its kind is unknown or it cannot be read: the driver,
/// which knows its formats better than we do, has the last word on those.
std::string descriptor_of_payload(const Source& payload);

}  // namespace opennpu
