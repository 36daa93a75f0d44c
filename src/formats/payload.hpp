// A payload is what a compiler writes and a driver loads. These functions take one of any kind.
#pragma once

#include "formats/port.hpp"
#include "formats/source.hpp"

namespace opennpu {

enum class PayloadKind { Unknown, Elf, Virtual, HostExecuted };

/// Tells the kind from the first bytes alone.
PayloadKind payload_kind(const Source& payload);
/// Whether a payload starts here. Unlike `payload_kind`, it does not mistake a program or a GPU kernel for an NPU's ELF
/// file.
bool starts_as_npu_payload(const Source& file);

/// The first graph inside a host-executed payload, as a slice up to that payload's end. Nothing if none starts in the
/// first 4 MiB.
std::optional<Source> first_graph_in(const Source& host_executed);

/// The input arguments of a payload's graph. Throws `Error` if the payload cannot be read.
std::vector<Port> inputs_of_payload(const Source& payload);

/// The descriptor that a payload itself holds. Empty if its kind is unknown or it cannot be read: the driver,
/// which knows its formats better than we do, has the last word on those.
std::string descriptor_of_payload(const Source& payload);

}  // namespace opennpu
