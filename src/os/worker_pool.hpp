#pragma once

#include <functional>
#include <memory>

namespace opennpu {

/// Starts tasks in the order given, on up to `most_threads` threads that are made when they are first needed.
///
/// Destruction does not block, and queued tasks still run. So a task may drop the last reference to its own pool, and a
/// caller may destroy the pool under a lock, such as Python's, that a task is about to take.
class WorkerPool {
public:
    explicit WorkerPool(std::size_t most_threads);
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// Queues the task, which must not throw. Thread-safe. Throws `Error` in a forked child, which has none of the
    /// threads, and `std::system_error` if not even one thread can be started.
    void run(std::function<void()> task);

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace opennpu
