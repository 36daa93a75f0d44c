#pragma once

#include <functional>
#include <memory>

namespace opennpu {

/// Runs tasks in the order given, on up to `most_threads` threads that start when they are first needed.
///
/// Destruction does not block, and queued tasks still run. So a task may drop the last reference to its own pool,
/// and a caller may hold a lock, such as Python's, that a task is about to take.
class WorkerPool {
public:
    explicit WorkerPool(std::size_t most_threads);
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// Thread-safe. The task must not throw. Throws `Error` in a forked child, which has none of the threads.
    void run(std::function<void()> task);

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace opennpu
