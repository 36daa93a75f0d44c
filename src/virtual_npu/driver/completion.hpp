#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "virtual_npu/driver/context.hpp"

namespace opennpu::virtual_npu {

/// The state of a fence or an event: `NotReady`, or how the work ended. Thread-safe.
class Completion {
public:
    ze::Result status() const { return static_cast<ze::Result>(status_.load()); }
    void reset() { status_ = kNotReady; }

    void signal(ze::Result result = ze::Result::Success);
    /// As in Intel's driver, a signal whose handler lacks SA_RESTART ends it early, with `NotReady`.
    ze::Result wait(std::uint64_t timeout_ns);

private:
    static constexpr auto kNotReady = static_cast<std::uint32_t>(ze::Result::NotReady);

    std::atomic<std::uint32_t> status_ = kNotReady;
    std::atomic<std::uint32_t> waiters_ = 0;
};

class Fence : public Object<ze::FenceHandle>, public Completion {
public:
    void fail(ze::Result result, std::string reason);
    /// As `wait`, but work that failed throws a `Refusal` with its reason.
    ze::Result wait_for_success(std::uint64_t timeout_ns);

    /// Held for a task that captures a plain pointer, so that it allocates nothing.
    std::shared_ptr<Fence> self_while_pending;

private:
    std::mutex reason_mutex_;
    std::string reason_;
};

struct Event : Object<ze::EventHandle>, Completion {};
struct EventPool : Object<ze::EventPoolHandle> {};

}  // namespace opennpu::virtual_npu
