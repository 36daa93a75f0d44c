#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>

#include "os/forks.hpp"

namespace opennpu {

/// A value that is made once, on first use. Thread-safe, and usable in a forked child.
///
/// If making it throws `Error`, that error is the answer for one second, so that a run of calls agrees and pays for one
/// attempt. After that it is tried again, since a driver may have been loaded or a compiler installed.
template <class T>
class Lazy {
public:
    /// Calls `make` if an attempt is due, while other callers wait. An exception that is no `Error` passes through.
    template <class Make>
    const Lazy& ensure(Make make) {
        if (find() == nullptr) {
            const std::scoped_lock lock(mutex_);
            if (!value_ && std::chrono::steady_clock::now() >= next_try_) {
                try {
                    value_.emplace(make());
                    is_made_.store(true, std::memory_order_release);
                } catch (const Error& error) {
                    error_ = error;
                    next_try_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
                }
            }
        }
        return *this;
    }

    /// Null unless the value has been made. It never blocks.
    const T* find() const { return is_made_.load(std::memory_order_acquire) ? &*value_ : nullptr; }
    /// Throws the last failure if there is no value. Call `ensure` first.
    const T& get() const { return find() != nullptr ? *value_ : throw error(); }
    /// The last failure, of which there must have been one.
    Error error() const {
        const std::scoped_lock lock(mutex_);
        return error_.value();
    }

private:
    std::atomic<bool> is_made_ = false;
    mutable ForkSafe<> mutex_;
    std::optional<T> value_;
    std::optional<Error> error_;
    std::chrono::steady_clock::time_point next_try_;
};

}  // namespace opennpu
