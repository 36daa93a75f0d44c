#pragma once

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

/// A driver context with its memory and queues. Everything that is made in it keeps it alive, so those objects can be
/// destroyed in any order. Must be owned by a `shared_ptr`. Thread-safe.
class Context : public std::enable_shared_from_this<Context> {
public:
    explicit Context(std::shared_ptr<const Device> device);

    const Device& device() const { return *device_; }
    const Api& api() const { return device_->api(); }
    ze::ContextHandle* handle() const { return handle_.get(); }

    /// Throws `DriverError` for a failure, and remembers a lost device: a lost context never works again. `account`
    /// fetches the driver's words for the failure. Pass `Device::build_log` only for the call that creates a graph.
    void check(ze::Result result, std::string_view action,
               std::string (Device::*account)() const = &Device::last_error) const {
        if (result != ze::Result::Success) {
            fail(result, action, (device().*account)());
        }
    }
    /// Throws as `check` does, with `log` as the driver's account of the failure.
    [[noreturn]] void fail(ze::Result result, std::string_view action, const std::string& log) const;
    /// Calls `function(arguments..., &handle)` and returns the new handle, which `destroy` will end. Throws as `check`.
    template <class T, class Function, class... Arguments>
    Owned<T> create(std::string_view action, ze::Result (*destroy)(T*), Function function,
                    Arguments... arguments) const {
        T* created = nullptr;
        check(function(arguments..., &created), action);
        return {created, destroy};
    }
    /// Whether the device was reset, or the context belongs to the parent of this forked process.
    bool is_lost() const { return lost_ || birthplace_.is_inherited(); }
    const Birthplace& birthplace() const { return birthplace_; }

    Memory& memory() { return memory_; }
    ze::MemoryUse memory_use() const;
    /// Stops the driver from freeing idle memory for as long as any returned token lives.
    std::shared_ptr<void> disable_idle_pruning();

    /// Callers that ask for a `shared` queue with equal settings get the same one. Others get a new one, until so many
    /// are alive that they too must share: the kernel has only so many queues for all its users.
    std::shared_ptr<Queue> queue(const QueueSettings& settings, bool shared);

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
    std::map<QueueSettings, std::weak_ptr<Queue>> shared_queues_;
};

}  // namespace opennpu
