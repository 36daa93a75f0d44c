// The inside of a helper program. os/child_process.hpp is the other side.
#pragma once

#include "os/channel.hpp"

namespace opennpu {

/// A `ChildProcess`'s link to the process that started it, its host. Make one first in `main`, before any thread.
class HostLink {
public:
    /// Takes over the channel, and readies this process to serve: it ignores Ctrl-C, survives the limit on file sizes,
    /// runs on all of the host's processors, and may open as many files as the system allows. Throws `Error` if the
    /// program was started by hand.
    HostLink();

    const Channel& channel() const { return channel_; }
    /// Blocks until the host's next message. If the host hangs up or ends, this process exits here with the status 0,
    /// and runs no destructors. Call it from one thread.
    Message next_message() const;

private:
    Channel channel_;
    /// The host's process is watched too, because a copy of the host that was made without the C library's `fork` keeps
    /// the channel open.
    FileDescriptor host_;
};

}  // namespace opennpu
