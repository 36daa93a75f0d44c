// The text that a C interface keeps for its caller, as the C library keeps `errno`.
#pragma once

#include <string>

namespace opennpu {

/// The reason for this thread's last failure. It serves as the build log.
std::string& last_error();

}  // namespace opennpu
