#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "base/bytes.hpp"
#include "level_zero/declarations/level_zero.hpp"

namespace opennpu {

class Context;

enum class DeviceAccess { Reads, Writes };

/// The memory that one context's device can reach, known by address range. Whatever it hands out holds the context.
/// Thread-safe.
class Memory {
public:
    using Held = std::shared_ptr<std::uint8_t>;
    /// The application can reach a tensor's memory, so a forked child gets a copy of that.
    enum class Use { Internal, Tensor };

    explicit Memory(Context& context) : context_(context) {}

    /// Page-aligned, and all zero. Memory that the device only reads is cheaper for it.
    void* allocate(std::size_t size, DeviceAccess access, Use use = Use::Internal);
    void free(void* memory) noexcept;
    Held allocate_shared(std::size_t size, DeviceAccess access, Use use = Use::Internal);

    bool can_import() const;
    /// Makes whole pages of a caller's into driver memory. `keeper` lives for as long as they are.
    /// Null if the driver has a part of them already. Throws `DriverError`.
    Held import(Bytes pages, DeviceAccess access, std::shared_ptr<const void> keeper);
    /// The start of a DMA-BUF that has at least `size` bytes. The descriptor stays the caller's. Throws `Error`.
    Held import_dma_buf(int descriptor, std::size_t size);
    /// Keeps the driver memory that holds the whole range, and points at the range. Null if none does.
    Held share(Bytes range);

    struct Holder {
        /// 0 if it is not driver memory.
        std::uint64_t serial = 0;
        bool is_read_only = false;
    };
    /// The allocation or import that holds the whole range. It makes no driver call.
    Holder holding(Bytes range) const;
    /// While this stays the same, so do those answers.
    std::uint64_t free_count() const { return free_count_; }

    /// Lets the device reach a tensor's memory for as long as the result lives, which should be one inference: the
    /// driver pins the pages and reserves their address, whatever the application does with them. Null if it cannot.
    /// A loan is shared only with the same `owner`: the same address may since have become other pages.
    std::shared_ptr<void> lend(Bytes range, DeviceAccess access, const std::shared_ptr<void>& owner);

private:
    using Address = const std::uint8_t*;
    /// A device and an inode.
    using DeviceAndInode = std::pair<std::uint64_t, std::uint64_t>;

    struct Block {
        std::size_t size = 0;
        Holder holder;
        std::size_t holds = 1;
        std::optional<DeviceAndInode> dma_buf;
        std::shared_ptr<const void> keeper;
        Use use = Use::Internal;
    };

    struct Loan {
        std::size_t size = 0;
        const void* owner = nullptr;
        DeviceAccess access = DeviceAccess::Writes;
        std::uint64_t serial = 0;
        std::weak_ptr<void> token;
    };

    using Blocks = std::map<Address, Block>;

    // These need the lock.
    bool has_part_of(Bytes range) const;
    ze::Result import_pages(Bytes pages, DeviceAccess access) const;
    Blocks::iterator add(const void* start, Block block);
    Held hold(std::unique_lock<std::shared_mutex>& lock, Blocks::iterator block, Address pointed_at);

    /// With a `serial`, only if that block is still there.
    void release(Address start, std::optional<std::uint64_t> serial) noexcept;
    void end_loan(Address start, std::uint64_t serial) noexcept;

    Context& context_;
    mutable std::shared_mutex mutex_;
    Blocks blocks_;
    std::map<Address, Loan> loans_;
    std::uint64_t last_serial_ = 0;
    std::atomic<std::uint64_t> free_count_ = 0;
};

}  // namespace opennpu
