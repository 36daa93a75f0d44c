#include "os/host_link.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "os/child_process.hpp"

namespace opennpu {
namespace {

FileDescriptor inherited_socket() {
    struct stat given {};
    if (fstat(ChildProcess::kChannelNumber, &given) != 0 || !S_ISSOCK(given.st_mode)) {
        throw Error("This program cannot be run by hand.", "OpenNPU starts it when it is needed.", "use `opennpu`.");
    }
    return FileDescriptor::adopt(ChildProcess::kChannelNumber);
}

}  // namespace

HostLink::HostLink() : channel_(inherited_socket()), host_(FileDescriptor::of_process(getppid())) {
    for (const int signal : {SIGINT, SIGXFSZ}) {
        static_cast<void>(std::signal(signal, SIG_IGN));
    }
    // This process inherits the affinity of the thread that started it, which may be narrower than the host's.
    if (cpu_set_t processors{}; sched_getaffinity(getppid(), sizeof(processors), &processors) == 0) {
        sched_setaffinity(0, sizeof(processors), &processors);
    }
    // The host may raise its own limit on open files later, and each of its sockets has an end in this process.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

Message HostLink::next_message() const {
    std::array<pollfd, 2> watched{{{channel_.socket().number(), POLLIN}, {host_.number(), POLLIN}}};
    while (poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) {
    }
    auto message = watched[1].revents == 0 ? channel_.receive() : std::nullopt;
    if (!message) {
        _exit(0);  // Other threads may be at work, and nothing here needs saving.
    }
    return std::move(*message);
}

}  // namespace opennpu
