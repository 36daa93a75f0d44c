#pragma once

#include <atomic>
#include <mutex>

#include "virtual_npu/driver/context.hpp"

namespace opennpu::virtual_npu {

/// The state of a fence or an event: `NotReady`, or how the work ended. Thread-safe.
class Completion {
public:
    ze::Result status() const { return static_cast<ze::Result>(status_.load()); }
    void reset() { status_ = kNotReady; }

    void signal(ze::Result result = ze::Result::Success);
    /// Blocks for at most `timeout_ns`. A POSIX signal whose handler lacks SA_RESTART ends the wait early, with
    /// `NotReady`. Intel's driver does the same, since it does not repeat an interrupted call (`doIoctl` in
    /// intel/linux-npu-driver, umd/vpu_driver/source/os_interface/vpu_driver_api.cpp).
    ze::Result wait(std::uint64_t timeout_ns);

private:
    static constexpr auto kNotReady = static_cast<std::uint32_t>(ze::Result::NotReady);

    std::atomic<std::uint32_t> status_ = kNotReady;
    std::atomic<std::uint32_t> waiters_ = 0;
};

class Fence : public Object<ze::FenceHandle>, public Completion {
public:
    /// Signals how the work ended, and keeps the reason for a failure.
    void finish(ze::Result result, std::string reason);
    /// As `wait`, but work that failed throws a `Refusal` with its reason.
    ze::Result wait_for_success(std::uint64_t timeout_ns);

    /// Keeps the fence alive for a task that captures only a plain pointer to it. Such a task fits into a
    /// `std::function` without an allocation.
    std::shared_ptr<Fence> self_while_pending;

private:
    std::mutex reason_mutex_;
    std::string reason_;
};

struct VirtualEvent : Object<ze::EventHandle>, Completion {};
struct EventPool : Object<ze::EventPoolHandle> {};

}  // namespace opennpu::virtual_npu
