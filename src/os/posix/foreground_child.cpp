#include "os/foreground_child.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/error.hpp"

namespace opennpu::cli {
namespace {

void die_of(int number) {
    const rlimit no_core_of_ours{};
    setrlimit(RLIMIT_CORE, &no_core_of_ours);
    static_cast<void>(std::signal(number, SIG_DFL));
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    static_cast<void>(std::raise(number));
}

}  // namespace

int run_in_child(const std::function<int()>& body) {
    sigset_t awaited;
    sigset_t before;
    sigemptyset(&awaited);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
        sigaddset(&awaited, number);
    }
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If it were ignored, the status would be lost.
    pthread_sigmask(SIG_BLOCK, &awaited, &before);
    const pid_t child = fork();
    if (child < 0) {
        throw Error("The program cannot be started.", system_message(errno) + ".", "end some processes.");
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
        _exit(body());
    }
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t sent{};
        const int number = sigwaitinfo(&awaited, &sent);
        const bool child_has_it = sent.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);  // From a key.
        if (number > 0 && number != SIGCHLD && !child_has_it) {
            kill(child, number);
        }
    }
    if (WIFSIGNALED(status)) {
        die_of(WTERMSIG(status));
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace opennpu::cli
