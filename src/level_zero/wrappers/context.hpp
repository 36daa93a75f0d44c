#pragma once

#include <atomic>
#include <mutex>

#include "level_zero/wrappers/device.hpp"
#include "level_zero/wrappers/memory.hpp"

namespace opennpu {

class Queue;

struct QueueSettings {
    ze::QueuePriority priority = ze::QueuePriority::Normal;
    ze::Workload workload = ze::Workload::Default;
    bool turbo = false;

    auto operator<=>(const QueueSettings&) const = default;  // NOLINT: Clang 14 finds fault with what it generates.
};

/// A driver context and its memory. Whatever is made in it holds it, so things can be destroyed in any order.
/// Thread-safe.
class Context : public std::enable_shared_from_this<Context> {
public:
    explicit Context(std::shared_ptr<const Device> device);

    const Device& device() const { return *device_; }
    const Api& api() const { return device_->api(); }
    ze::ContextHandle* handle() const { return handle_.get(); }

    /// Throws `DriverError` for a failure, and remembers a lost device: a lost context never works again.
    void check(ze::Result result, std::string_view action) const {
        if (result != ze::Result::Success) {
            fail(result, action, device_->last_error());
        }
    }
    [[noreturn]] void fail(ze::Result result, std::string_view action, const std::string& log) const;
    /// One that a forked child has inherited is lost too.
    bool is_lost() const { return lost_ || birthplace_.is_inherited(); }
    const Birthplace& birthplace() const { return birthplace_; }

    Memory& memory() { return memory_; }
    ze::MemoryUse memory_use() const;
    /// The driver frees no idle memory for as long as any such token lives.
    std::shared_ptr<void> disable_idle_pruning();

    /// A new one, or once many are alive a shared one: the kernel has only so many for all its users.
    std::shared_ptr<Queue> own_queue(const QueueSettings& settings);
    /// The same queue for every caller with the same settings.
    std::shared_ptr<Queue> shared_queue(const QueueSettings& settings);

private:
    ze::Result set_idle_pruning(bool enabled) const;

    const Birthplace birthplace_;
    std::shared_ptr<const Device> device_;
    Owned<ze::ContextHandle> handle_;
    mutable std::atomic<bool> lost_ = false;
    Memory memory_{*this};

    std::mutex settings_mutex_;
    std::size_t pruning_holds_ = 0;
    std::vector<std::weak_ptr<Queue>> own_queues_;
    std::map<QueueSettings, std::weak_ptr<Queue>> queues_;
};

}  // namespace opennpu
