#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "os/forks.hpp"

namespace opennpu {

/// Owns a descriptor that no other process inherits: it is closed on exec, and in a forked child.
class FileDescriptor {
public:
    FileDescriptor() = default;

    /// Each of these throws `Error`.
    static std::pair<FileDescriptor, FileDescriptor> socket_pair();
    /// An empty file in memory. `name` shows in /proc.
    static FileDescriptor memory_file(const char* name);
    /// Names that process and no later one, and is readable once it has ended. Empty before Linux 5.3.
    static FileDescriptor of_process(int id);
    /// For a descriptor that was handed to this process.
    static FileDescriptor adopt(int number);

    explicit operator bool() const { return open_ != nullptr; }
    int number() const;
    /// A path that leads to the same file, in this process and in a child until it runs its program.
    std::string path() const;
    /// A second descriptor of the same file, which the caller must close or `adopt`.
    int duplicate() const;

private:
    struct Open;
    struct Close {
        void operator()(Open* open) const;
    };

    /// Call it under `fork_mutex`.
    explicit FileDescriptor(int number);

    std::unique_ptr<Open, Close> open_;
};

/// The error for a system call that has just failed. `action` completes "The system could not ...".
Error system_failure(std::string_view action);

}  // namespace opennpu
