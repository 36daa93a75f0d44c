#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "virtual/level_zero/context.hpp"

namespace opennpu::virtual_npu {

/// The state of a fence or an event: `NotReady`, or how the work ended. Thread-safe.
class Completion {
public:
    ze::Result status() const { return status_; }
    void reset() { status_ = ze::Result::NotReady; }

    void signal(ze::Result result = ze::Result::Success) {
        status_ = result;
        if (waiters_ > 0) {
            const std::scoped_lock lock(mutex_);
            changed_.notify_all();
        }
    }

    ze::Result wait(std::uint64_t timeout_ns) {
        constexpr std::uint64_t kLongestWait = std::uint64_t{1} << 60U;  // Longer ones overflow the clock.
        ze::Result seen = status_;
        if (seen == ze::Result::NotReady && timeout_ns > 0) {
            std::unique_lock lock(mutex_);
            ++waiters_;
            changed_.wait_for(lock, std::chrono::nanoseconds(std::min(timeout_ns, kLongestWait)),
                              [&] { return (seen = status_) != ze::Result::NotReady; });
            --waiters_;
        }
        return seen;
    }

private:
    std::atomic<ze::Result> status_ = ze::Result::NotReady;
    std::atomic<std::uint32_t> waiters_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
};

class Fence : public Object<ze::Fence>, public Completion {
public:
    void fail(ze::Result result, std::string reason);
    /// As `wait`, but work that failed throws a `Refusal` with its reason.
    ze::Result wait_for_success(std::uint64_t timeout_ns);

private:
    std::mutex reason_mutex_;
    std::string reason_;
};

struct Event : Object<ze::Event>, Completion {};
struct EventPool : Object<ze::EventPool> {};

}  // namespace opennpu::virtual_npu
