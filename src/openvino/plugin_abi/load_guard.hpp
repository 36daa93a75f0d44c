#pragma once

namespace opennpu {

/// Throws `Error` unless the libopenvino that holds the address `caller` is the one that this plugin calls, and has the
/// release and the vtables that openvino_plugin.hpp declares. Any other would crash the process at a later virtual
/// call.
void require_matching_openvino(const void* caller);

}  // namespace opennpu
