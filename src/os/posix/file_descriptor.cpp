#include "os/file_descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

namespace opennpu {
namespace {

/// Moves a descriptor above the standard streams and a child's channel. Otherwise an application that has closed its
/// standard streams would print into our file, and setting a child's descriptors by number could overwrite it.
int out_of_the_way(int number) {
    constexpr int kLowest = 4;
    const int moved = number < kLowest ? fcntl(number, F_DUPFD_CLOEXEC, kLowest) : -1;
    if (moved < 0) {
        return number;
    }
    close(number);
    return moved;
}

/// The error for a system call that has just failed. `action` completes "The system could not ...".
Error system_failure(std::string_view action) {
    const std::string cause = system_message(errno);
    return Error(fmt::format("The system could not {}.", action), cause + ".",
                 "check the limits of `ulimit -a`, and that memory is left.");
}

}  // namespace

struct FileDescriptor::Open {
    const int number;
    const Birthplace birthplace;
    const ForkAction in_child{[this] { close(number); }};
};

void FileDescriptor::Close::operator()(Open* open) const {
    const std::scoped_lock lock(fork_mutex());
    if (!open->birthplace.is_inherited()) {
        close(open->number);
    }
    delete open;
}

FileDescriptor::FileDescriptor(int number) : open_(new Open{out_of_the_way(number)}) {}

std::pair<FileDescriptor, FileDescriptor> FileDescriptor::socket_pair() {
    std::pair<FileDescriptor, FileDescriptor> ends;  // Declared before the lock, since closing an end takes it.
    std::array<int, 2> numbers{};
    const std::scoped_lock lock(fork_mutex());
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, numbers.data()) != 0) {
        throw system_failure("make a socket");
    }
    ends.first = FileDescriptor(numbers[0]);
    ends.second = FileDescriptor(numbers[1]);
    return ends;
}

FileDescriptor FileDescriptor::memory_file(const char* name) {
    const std::scoped_lock lock(fork_mutex());
    const int number = memfd_create(name, MFD_CLOEXEC);
    return number >= 0 ? FileDescriptor(number) : throw system_failure("make a file in memory");
}

FileDescriptor FileDescriptor::of_process(int id) {
    const std::scoped_lock lock(fork_mutex());
    const auto number = static_cast<int>(syscall(SYS_pidfd_open, id, 0));
    return number >= 0 ? FileDescriptor(number) : FileDescriptor();
}

FileDescriptor FileDescriptor::adopt(int number) {
    const std::scoped_lock lock(fork_mutex());
    fcntl(number, F_SETFD, FD_CLOEXEC);
    return FileDescriptor(number);
}

int FileDescriptor::number() const { return open_ && !open_->birthplace.is_inherited() ? open_->number : -1; }

std::string FileDescriptor::path() const { return fmt::format("/proc/self/fd/{}", number()); }

int FileDescriptor::duplicate() const { return fcntl(number(), F_DUPFD_CLOEXEC, 0); }

}  // namespace opennpu
