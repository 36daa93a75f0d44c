// A forked child has its parent's objects, but none of the threads that used them. Their locks may be held for ever,
// and what they own in a driver or another process is still the parent's.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "base/error.hpp"

namespace opennpu {

/// How many forks lie behind this process. Cheaper to read than its id.
std::uint32_t fork_count();

/// The process in which something was made.
class Birthplace {
public:
    Birthplace() : forks_(fork_count()) {}

    bool is_inherited() const { return forks_ != fork_count(); }
    /// Throws `inherited_error()` in a forked child. Call it before taking any lock.
    void require_here() const {
        if (is_inherited()) {
            throw inherited_error();
        }
    }
    static Error inherited_error();

private:
    std::uint32_t forks_;
};

/// No fork happens while this is held, so what it guards is whole in a child. Hold it briefly, and take no other lock.
std::mutex& fork_mutex();

/// For an object that a forked child may go on using: the child finds it unlocked, whoever held it in the parent. Under
/// it, do what takes long before changing anything.
template <class Mutex = std::mutex>
class ForkSafe {
public:
    void lock() { here().lock(); }
    void unlock() { here().unlock(); }
    void lock_shared() { here().lock_shared(); }
    void unlock_shared() { here().unlock_shared(); }

private:
    Mutex& here() {
        if (forks_.load(std::memory_order_acquire) != fork_count()) {
            const std::scoped_lock one_thread(fork_mutex());
            if (forks_ != fork_count()) {
                std::construct_at(&mutex_);
                forks_ = fork_count();
            }
        }
        return mutex_;
    }

    std::atomic<std::uint32_t> forks_ = fork_count();
    Mutex mutex_;
};

/// Something to be done in each forked child, for as long as this lives. Make and destroy it under `fork_mutex`.
class ForkAction {
public:
    /// Only what is safe in a signal handler. The newest runs first, and nothing counts as inherited yet.
    using Action = void (*)(const void* subject);

    ForkAction(Action action, const void* subject);
    ~ForkAction();
    ForkAction(const ForkAction&) = delete;
    ForkAction& operator=(const ForkAction&) = delete;

private:
    friend struct ForkHandlers;
    Action action_;
    const void* subject_;
    Birthplace birthplace_;
    ForkAction* previous_ = nullptr;
    ForkAction* next_;
};

/// One `T` for each process: a forked child gets a new one. None is ever destroyed, so threads may outlive `main`.
template <class T>
T& of_this_process() {
    struct Slot {
        Birthplace birthplace;
        T value;
    };
    static std::atomic<Slot*> current = nullptr;
    Slot* slot = current;
    while (slot == nullptr || slot->birthplace.is_inherited()) {
        auto fresh = std::make_unique<Slot>();
        if (current.compare_exchange_strong(slot, fresh.get())) {
            slot = fresh.release();
        }
    }
    return slot->value;
}

/// Keeps an inherited object from ever being destroyed, since even that could wait for a thread that is not here.
template <class T>
void abandon(std::shared_ptr<T> inherited) noexcept {
    static_cast<void>(new (std::nothrow) std::shared_ptr<T>(std::move(inherited)));
}

}  // namespace opennpu
