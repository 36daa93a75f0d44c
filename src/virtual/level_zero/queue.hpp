#pragma once

#include "core/base/worker_pool.hpp"
#include "virtual/level_zero/command_list.hpp"

namespace opennpu::virtual_npu {

/// Runs submissions on threads of its own, several at once unless it is asked for order. Thread-safe.
class Queue : public Object<ze::Queue> {
public:
    Queue(Context& owner, bool in_order);

    /// Refuses at once what a driver can tell at once. Other failures come through the fence, which may be null.
    void submit(std::span<ze::CommandList* const> lists, Fence* fence);
    ze::Result wait_until_idle(std::uint64_t timeout_ns) { return idle_.wait(timeout_ns); }

    const std::shared_ptr<Context> context;

private:
    struct Submission;

    bool complete_without_work(std::span<ze::CommandList* const> lists, Fence* fence) const;
    void count_pending(int change);

    const std::uint64_t id_;
    WorkerPool workers_;
    std::mutex mutex_;
    int pending_ = 0;
    Completion idle_;
};

/// Ticks of the device's timer in a second.
std::uint64_t timer_hertz(const Profile& profile);

}  // namespace opennpu::virtual_npu
