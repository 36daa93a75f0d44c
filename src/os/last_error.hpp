#pragma once

#include <string>

namespace opennpu {

enum class ThreadText { LastError, BuildLog };

/// A text of the calling thread that a C interface hands out. It stays valid until the thread ends, and on the main
/// thread until the process has ended.
std::string& text_of_thread(ThreadText which);

/// The text of the calling thread's last failure in a C entry point.
inline std::string& last_error() { return text_of_thread(ThreadText::LastError); }

}  // namespace opennpu
