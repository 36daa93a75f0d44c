// For LD_PRELOAD: a worker that wakes another thread then stands still, as it may on a busy machine.
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" int pthread_cond_signal(pthread_cond_t* condition) noexcept {
    static auto* const wake =
        reinterpret_cast<decltype(pthread_cond_signal)*>(dlvsym(RTLD_NEXT, "pthread_cond_signal", "GLIBC_2.3.2"));
    static std::atomic<int> pauses = 0;
    // Each pause is longer, so that the last worker is still late when the earlier ones have been joined.
    const auto pause = std::chrono::milliseconds(gettid() == getpid() ? 0 : 200 * ++pauses);
    const int result = wake(condition);
    std::this_thread::sleep_for(pause);
    return result;
}
