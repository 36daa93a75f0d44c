#pragma once

#include "os/worker_pool.hpp"
#include "virtual_npu/driver/command_list.hpp"

namespace opennpu::virtual_npu {

struct JobResult {
    ze::Result code = ze::Result::Success;
    /// The `Error::to_text` of a failure.
    std::string reason;
};

/// Checks the commands of one submit, and returns the job that runs them. It throws `Refusal` for a fault that a driver
/// can see at once, and has then touched none of the caller's memory. `context` must outlive the job.
///
/// The job holds the memory that it uses, since the caller may free that meanwhile. Call it once. It does not throw,
/// and it lets go of everything before it returns, so that whoever sees the fence may free a payload.
std::function<JobResult()> accept_submission(VirtualContext& context, std::uint64_t queue,
                                             std::span<ze::CommandListHandle* const> lists);

/// Runs submissions on threads of its own, several at once unless it is asked for order. Thread-safe.
class VirtualQueue : public Object<ze::QueueHandle> {
public:
    /// Throws `Refusal` if the context would have more queues than Intel's driver gives, unless the profile is lenient.
    VirtualQueue(VirtualContext& owner, bool in_order);
    ~VirtualQueue();

    /// Throws `Refusal` for a fault that a driver can see at once. Other failures come through the fence, which may be
    /// null. It does not wait for the work.
    void submit(std::span<ze::CommandListHandle* const> lists, Fence* fence);
    ze::Result wait_until_idle(std::uint64_t timeout_ns) { return idle_.wait(timeout_ns); }

    const std::shared_ptr<VirtualContext> context;

private:
    /// Notes which recording `list` follows on this in-order queue. See `CommandList::predecessors`.
    void follow_last(CommandList& list);
    /// Ends a lone inference if the profile computes nothing, and returns whether it did. That serves to measure a
    /// plugin: the job ends on another thread, as a device's does, and costs nothing else.
    bool complete_without_work(std::span<ze::CommandListHandle* const> lists, Fence* fence);
    void count_pending(int change, ze::Result outcome = ze::Result::Success);

    const std::uint64_t id_;
    const bool is_in_order_;
    WorkerPool workers_;
    /// Ends the jobs that have no work. A larger pool would start threads at random moments of a measurement, whenever
    /// the caller submits again before the thread that woke it has gone idle.
    WorkerPool signaller_{1};
    std::mutex mutex_;
    std::shared_ptr<void> last_recording_;
    int pending_ = 0;
    /// The first failure since the queue was last idle.
    ze::Result failure_ = ze::Result::Success;
    Completion idle_;
};

}  // namespace opennpu::virtual_npu
