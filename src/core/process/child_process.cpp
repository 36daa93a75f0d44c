#include "core/process/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/base/text.hpp"

namespace opennpu {
namespace {

class SpawnPlan {
public:
    SpawnPlan(const FileDescriptor& channel, const FileDescriptor& console) {
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, console.number(), STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, console.number(), STDERR_FILENO);
        posix_spawn_file_actions_adddup2(&actions, channel.number(), ChildProcess::kChannelNumber);
        posix_spawn_file_actions_addclosefrom_np(&actions, ChildProcess::kChannelNumber + 1);

        sigset_t signals;
        posix_spawnattr_init(&attributes);
        sigemptyset(&signals);
        posix_spawnattr_setsigmask(&attributes, &signals);
        sigfillset(&signals);
        posix_spawnattr_setsigdefault(&attributes, &signals);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    }
    ~SpawnPlan() {
        posix_spawn_file_actions_destroy(&actions);
        posix_spawnattr_destroy(&attributes);
    }
    SpawnPlan(const SpawnPlan&) = delete;
    SpawnPlan& operator=(const SpawnPlan&) = delete;

    posix_spawn_file_actions_t actions{};
    posix_spawnattr_t attributes{};
};

/// Nothing if the host has collected it first, or ignores its children. Its id may be another process's by then, so
/// `handle` is used where the kernel has them.
std::optional<siginfo_t> collect_status(pid_t child, const FileDescriptor& handle) {
    using namespace std::chrono_literals;
    constexpr auto kByHandle = static_cast<idtype_t>(3);  // P_PIDFD, which glibc names only from 2.36 on.
    // One that was hung up on ends at once, unless it is stopped. A dying one may have much memory to give back.
    const auto patience = std::chrono::steady_clock::now() + 5s;
    for (siginfo_t status{};
         waitid(handle ? kByHandle : P_PID, handle ? handle.number() : child, &status, WEXITED | WNOHANG) == 0;) {
        if (status.si_pid != 0) {
            return status;
        }
        if (std::chrono::steady_clock::now() > patience) {
            kill(child, SIGKILL);
        }
        std::this_thread::sleep_for(1ms);
    }
    return std::nullopt;
}

}  // namespace

ChildProcess::ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments)
    : console_(FileDescriptor::memory_file("opennpu-console")) {
    auto [ours, theirs] = FileDescriptor::socket_pair();
    channel_.emplace(std::move(ours));
    arguments.insert(arguments.begin(), program);
    std::vector<char*> words(arguments.size() + 1);
    std::transform(arguments.begin(), arguments.end(), words.begin(), [](std::string& word) { return word.data(); });
    const SpawnPlan plan(theirs, console_);
    if (const int cause = posix_spawn(&pid_, words[0], &plan.actions, &plan.attributes, words.data(), environ);
        cause != 0) {
        throw Error(fmt::format("The program {} cannot be started.", quote(program.string())),
                    system_message(cause) + ".", "install OpenNPU again, or copy the whole of its lib folder.");
    }
    handle_ = FileDescriptor::of_process(pid_);
}

ChildProcess::~ChildProcess() {
    try {
        if (!birthplace_.is_inherited()) {
            end();
        }
    } catch (const std::exception&) {  // It has ended by then. Only the account of it is missing.
    }
}

const ChildProcess::Ending& ChildProcess::end() {
    std::call_once(ended_, [&] {
        channel_->hang_up();
        const auto status = collect_status(pid_, handle_);
        if (!status) {
            ending_.how = "has ended, and the application has taken its exit status";
        } else if (status->si_code != CLD_EXITED) {
            ending_.signal = status->si_status;
            const char* name = sigabbrev_np(ending_.signal);
            ending_.how = name != nullptr ? fmt::format("was killed by SIG{} ({})", name, sigdescr_np(ending_.signal))
                                          : fmt::format("was killed by signal {}", ending_.signal);
        } else {
            ending_.how = fmt::format("exited with the status {}", status->si_status);
        }
        ending_.last_words = last_words();
    });
    return ending_;
}

std::string ChildProcess::last_words() const {
    constexpr off_t kLongest = 2000;
    struct stat console {};
    fstat(console_.number(), &console);
    std::string text(std::min(console.st_size, kLongest), '\0');
    const ssize_t size = pread(console_.number(), text.data(), text.size(), console.st_size - std::ssize(text));
    text.resize(std::max<ssize_t>(size, 0));
    return printable_lines(trim(text));
}

}  // namespace opennpu
