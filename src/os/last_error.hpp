// The texts that a C interface keeps for its caller, as the C library keeps `errno`.
#pragma once

#include <string>

namespace opennpu {

enum class ThreadText { LastError, BuildLog };

/// Each thread has its own texts, empty at first. They stay valid until the thread ends, and on the main thread also
/// while a program's globals are destroyed.
std::string& text_of_thread(ThreadText which);

/// The text of the calling thread's last failure in a C entry point.
inline std::string& last_error() { return text_of_thread(ThreadText::LastError); }

}  // namespace opennpu
