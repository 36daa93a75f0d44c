#pragma once

#include <filesystem>
#include <vector>

#include "os/channel.hpp"
#include "os/command.hpp"

namespace opennpu {

/// A program of ours that serves this process. It holds none of this process's descriptors, and has a process group
/// of its own, so that a terminal's signals miss it. On Linux its `main` is built on `HostLink`. Thread-safe.
class ChildProcess {
public:
    /// Where the child finds its end of the channel, unless that is to be standard input.
    static constexpr int kChannelNumber = 3;

    /// Throws `Error` if it cannot be started.
    explicit ChildProcess(const Command& command, int channel_number = kChannelNumber);
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    const Channel& channel() const { return *channel_; }

    /// The end of what it has printed since the last call. Call it only while it prints nothing.
    std::string take_console() const;

    struct Ending {
        /// "was killed by SIGSEGV (Segmentation fault)".
        std::string how;
        /// It was killed from outside, as the system does when memory runs out.
        bool was_killed = false;
        /// It died of a fault of its own.
        bool crashed = false;
        /// The last that it printed, if anything.
        std::string last_words;
    };
    /// Hangs up, which ends it if it still runs, and collects its status. Later calls give the same answer.
    const Ending& end();

private:
    std::string end_of_console(std::int64_t longest) const;

    const Birthplace birthplace_;
    FileDescriptor console_;
    std::optional<Channel> channel_;
    int pid_ = 0;
    FileDescriptor handle_;
    std::once_flag ended_;
    Ending ending_;
};

}  // namespace opennpu
