#pragma once

#include <chrono>

#include "level_zero/wrappers/context.hpp"

namespace opennpu {

/// Nothing for a wait without a limit.
using Deadline = std::optional<std::chrono::steady_clock::time_point>;

/// Thread-safe.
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

/// A command list with the fence that tells when it has run. For one thread at a time.
class Job {
public:
    explicit Job(std::shared_ptr<Queue> queue);

    ze::CommandListHandle* list() const { return list_.get(); }
    void clear();
    /// Needed after every change to the list.
    void close();

    void submit();
    /// False if the time ran out. Throws `DriverError` if the work failed; the job can be submitted again.
    bool wait(const Deadline& deadline);

private:
    ze::Result synchronize(const Deadline& deadline) const;

    std::shared_ptr<Queue> queue_;
    Context& context_;
    Owned<ze::CommandListHandle> list_;
    Owned<ze::FenceHandle> fence_;
};

}  // namespace opennpu
