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
    // The thread that started us may be pinned to fewer processors than its process.
    if (cpu_set_t processors{}; sched_getaffinity(getppid(), sizeof(processors), &processors) == 0) {
        sched_setaffinity(0, sizeof(processors), &processors);
    }
    // The host may raise its own limit later, and each socket of its has an end here.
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
