#pragma once

namespace opennpu {

/// Throws `Error` unless the libopenvino that holds `caller` is the one that our declarations of it describe.
/// A wrong one would otherwise crash the process at some later virtual call.
void require_matching_openvino(const void* caller);

}  // namespace opennpu
