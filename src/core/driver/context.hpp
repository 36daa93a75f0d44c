#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "core/base/bytes.hpp"
#include "core/driver/device.hpp"

namespace opennpu {

class Queue;

struct QueueSettings {
    ze::QueuePriority priority = ze::QueuePriority::Normal;
    ze::Workload workload = ze::Workload::Default;
    bool turbo = false;
    bool in_order = false;

    auto operator<=>(const QueueSettings&) const = default;  // NOLINT: Clang 14 finds fault with what it generates.
};

/// A driver context and its memory. Whatever is made in it holds it, so things can be destroyed in any order.
/// Thread-safe.
class Context : public std::enable_shared_from_this<Context> {
public:
    explicit Context(std::shared_ptr<const Device> device);

    const Device& device() const { return *device_; }
    const Api& api() const { return device_->api(); }
    ze::Context* handle() const { return handle_.get(); }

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

    /// Page-aligned memory that the device can reach. Memory that the host only writes is cheaper for it to read.
    void* allocate(std::size_t size, bool host_only_writes);
    void free(void* memory) noexcept;
    std::shared_ptr<std::uint8_t> allocate_shared(std::size_t size, bool host_only_writes);
    /// The serial number of the allocation that holds the whole range, or 0. It makes no driver call.
    std::uint64_t allocation_holding(Bytes range) const;
    /// While this stays the same, so do those answers.
    std::uint64_t free_count() const { return free_count_; }

    /// Lets the device reach a caller's memory for as long as the result lives. Null if it cannot.
    /// An import is shared only with the same `owner`: the same address may since have become other pages.
    std::shared_ptr<void> import(Bytes range, const std::shared_ptr<void>& owner);

    ze::MemoryUse memory_use() const;
    /// The driver frees no idle memory for as long as any such token lives.
    std::shared_ptr<void> disable_idle_pruning();

    /// The same queue for every caller with the same settings.
    std::shared_ptr<Queue> shared_queue(const QueueSettings& settings);

private:
    struct Allocation {
        std::size_t size = 0;
        std::uint64_t serial = 0;
    };

    struct Import {
        std::size_t size = 0;
        const void* owner = nullptr;
        std::weak_ptr<void> token;
        std::uint64_t serial = 0;
    };

    void end_import(const std::uint8_t* start, std::uint64_t serial) noexcept;
    ze::Result set_idle_pruning(bool enabled) const;

    const Birthplace birthplace_;
    std::shared_ptr<const Device> device_;
    Owned<ze::Context> handle_;
    const bool can_import_;
    mutable std::atomic<bool> lost_ = false;

    mutable std::shared_mutex memory_mutex_;
    std::map<const std::uint8_t*, Allocation> allocations_;
    std::map<const std::uint8_t*, Import> imports_;
    std::uint64_t last_serial_ = 0;
    std::atomic<std::uint64_t> free_count_ = 0;

    std::mutex settings_mutex_;
    std::size_t pruning_holds_ = 0;
    std::map<QueueSettings, std::weak_ptr<Queue>> queues_;
};

}  // namespace opennpu
