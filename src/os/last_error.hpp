// The text that a C interface keeps for its caller, as the C library keeps `errno`.
#pragma once

#include <string>

namespace opennpu {

/// The reason for this thread's last failure, which also serves as the build log. Each thread has its own text, empty
/// at first. It stays valid until the thread ends, and on the main thread also while a program's globals are destroyed.
std::string& last_error();

}  // namespace opennpu
