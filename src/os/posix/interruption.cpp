#include "os/interruption.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace opennpu {
namespace {

std::atomic<bool> has_been_interrupted = false;

}  // namespace

void note_interruptions() {
    struct sigaction noting {};
    noting.sa_handler = [](int /*number*/) { has_been_interrupted = true; };
    noting.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int number : {SIGINT, SIGTERM}) {
        // A shell has its background jobs ignore Ctrl-C, which is then meant for another program.
        if (struct sigaction before{}; sigaction(number, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) {
            sigaction(number, &noting, nullptr);
        }
    }
}

bool was_interrupted() { return has_been_interrupted; }

}  // namespace opennpu
