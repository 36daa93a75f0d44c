#include "os/waiting.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace opennpu {

void sleep_while_equal(const std::atomic<std::uint32_t>& word, std::uint32_t value, std::uint64_t timeout_ns) {
    constexpr std::uint64_t kSecond = 1'000'000'000;
    timespec end{};
    clock_gettime(CLOCK_MONOTONIC, &end);
    const std::uint64_t nanoseconds = end.tv_nsec + timeout_ns % kSecond;
    end = {static_cast<time_t>(end.tv_sec + timeout_ns / kSecond + nanoseconds / kSecond),
           static_cast<time_t>(nanoseconds % kSecond)};
    for (bool goes_on = true; goes_on && word == value;) {
        goes_on = syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, value, timeout_ns == UINT64_MAX ? nullptr : &end,
                          nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
                  errno == EAGAIN;
    }
}

void wake_sleepers(const std::atomic<std::uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

}  // namespace opennpu
