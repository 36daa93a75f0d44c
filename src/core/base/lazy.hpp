#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "core/base/forks.hpp"

namespace opennpu {

/// A value that is made once, on first use. An `Error` in making it is kept in its place. Thread-safe.
template <class T>
class Lazy {
public:
    template <class Make>
    const Lazy& ensure(Make make) {
        if (!settled_.load(std::memory_order_acquire)) {
            const std::scoped_lock lock(mutex_);
            if (!value_ && !error_) {
                try {
                    value_.emplace(make());
                } catch (const Error& error) {
                    error_ = error;
                }
            }
            settled_.store(true, std::memory_order_release);
        }
        return *this;
    }

    /// Null if it could not be made.
    const T* find() const { return value_ ? &*value_ : nullptr; }
    const T& get() const { return value_ ? *value_ : throw Error(*error_); }
    const Error& error() const { return *error_; }

private:
    std::atomic<bool> settled_ = false;
    ForkSafe<> mutex_;
    std::optional<T> value_;
    std::optional<Error> error_;
};

}  // namespace opennpu
