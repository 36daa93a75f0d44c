#pragma once

#include "os/channel.hpp"

namespace opennpu {

/// A `ChildProcess` as it sees itself. Make one first in `main`.
class HostLink {
public:
    /// Throws `Error` if the program was started by hand.
    HostLink();

    const Channel& channel() const { return channel_; }
    /// Waits for the host's next message. If the host hangs up or ends, this process ends here.
    Message next_message() const;

private:
    Channel channel_;
    /// The channel alone would stay open in a copy of the host that was made behind the C library's back.
    FileDescriptor host_;
};

}  // namespace opennpu
