#pragma once

#include <chrono>

#include "level_zero/wrappers/context.hpp"

namespace opennpu {

/// When a wait gives up. An empty deadline waits without a limit.
using Deadline = std::optional<std::chrono::steady_clock::time_point>;

/// A command queue of the device, which keeps its context alive. Get one from `Context::queue`. Thread-safe.
class Queue {
public:
    /// Settings that the driver's extensions cannot carry are left out.
    Queue(std::shared_ptr<Context> context, const QueueSettings& settings);

    Context& context() const { return *context_; }
    ze::QueueHandle* handle() const { return handle_.get(); }

private:
    std::shared_ptr<Context> context_;
    Owned<ze::QueueHandle> handle_;
};

/// A command list with the fence that tells when it has run. Append to `list`, `close` it, then `submit` and `wait` as
/// often as needed. Failures throw `DriverError`. For one thread at a time.
class Job {
public:
    explicit Job(std::shared_ptr<Queue> queue);

    ze::CommandListHandle* list() const { return list_.get(); }
    void clear() { context_.check(context_.api().zeCommandListReset(list()), "reset a command list"); }
    /// Must follow every change to the list.
    void close() { context_.check(context_.api().zeCommandListClose(list()), "close a command list"); }

    /// Here and in `wait`, `action` words a failure, as in `DriverError`.
    void submit(std::string_view action = "start an inference");
    /// Blocks until the list has run, or returns false at the deadline. After a failure the job can be submitted again.
    bool wait(const Deadline& deadline, std::string_view action = "finish an inference");

private:
    ze::Result synchronize(const Deadline& deadline) const;

    std::shared_ptr<Queue> queue_;
    Context& context_;
    Owned<ze::CommandListHandle> list_;
    Owned<ze::FenceHandle> fence_;
};

}  // namespace opennpu
