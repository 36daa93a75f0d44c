#include "os/worker_pool.hpp"

#include <condition_variable>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "os/forks.hpp"

namespace opennpu {

struct WorkerPool::State {
    const Birthplace birthplace;
    std::mutex mutex;
    std::condition_variable changed;
    std::list<std::function<void()>> tasks;
    std::list<std::function<void()>> spare_nodes;  // Reused, so that a steady stream of tasks allocates nothing.
    std::size_t most_threads = 0;
    std::size_t threads = 0;
    std::size_t idle = 0;
    bool closed = false;

    void work() {
        std::unique_lock lock(mutex);
        while (true) {
            ++idle;
            changed.wait(lock, [&] { return closed || !tasks.empty(); });
            --idle;
            if (tasks.empty()) {
                return;
            }
            std::function<void()> task;
            task.swap(tasks.front());
            spare_nodes.splice(spare_nodes.end(), tasks, tasks.begin());
            lock.unlock();
            task();
            task = nullptr;  // What it captured may destroy the pool, which takes the lock.
            lock.lock();
        }
    }
};

WorkerPool::WorkerPool(std::size_t most_threads) : state_(std::make_shared<State>()) {
    state_->most_threads = most_threads;
}

WorkerPool::~WorkerPool() {
    if (state_->birthplace.is_inherited()) {
        abandon(std::move(state_));
    } else {
        const std::scoped_lock lock(state_->mutex);
        state_->closed = true;
        state_->changed.notify_all();
    }
}

void WorkerPool::run(std::function<void()> task) {
    state_->birthplace.require_here();
    const auto state = state_;  // The task may destroy the pool before this call returns.
    std::unique_lock lock(state->mutex);
    if (state->tasks.size() >= state->idle && state->threads < state->most_threads) {
        try {
            std::thread([state] { state->work(); }).detach();
            ++state->threads;
        } catch (const std::system_error&) {
            if (state->threads == 0) {
                throw;
            }
        }
    }
    if (state->spare_nodes.empty()) {
        state->spare_nodes.emplace_back();
    }
    state->spare_nodes.front() = std::move(task);
    state->tasks.splice(state->tasks.end(), state->spare_nodes, state->spare_nodes.begin());
    lock.unlock();
    state->changed.notify_one();
}

}  // namespace opennpu
