#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>

#include "os/forks.hpp"

namespace opennpu {

/// A value that is made once, on first use. Thread-safe.
///
/// An `Error` in making it stands for a second, so that a run of calls agrees and pays once. Then it is tried again:
/// a driver may have been loaded, or a compiler installed.
template <class T>
class Lazy {
public:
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

    /// Null if it could not be made.
    const T* find() const { return is_made_.load(std::memory_order_acquire) ? &*value_ : nullptr; }
    const T& get() const { return find() != nullptr ? *value_ : throw error(); }
    /// The last failure. There must have been one.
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
