// Lets one of OpenNPU's own programs save its work on Ctrl-C. It is never for a library in an application.
#pragma once

namespace opennpu {

/// From now on, the first Ctrl-C and the first SIGTERM are only noted. A second of either ends the process as usual.
void note_interruptions();
bool was_interrupted();

}  // namespace opennpu
