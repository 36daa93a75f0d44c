#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "base/bytes.hpp"
#include "level_zero/declarations/level_zero.hpp"
#include "os/file_system.hpp"

namespace opennpu {

class Context;

enum class DeviceAccess { Reads, Writes };

/// The memory of one graph argument. The driver looks up the pages behind an address when a command is recorded
/// (intel/linux-npu-driver, umd/level_zero_driver/source/ext/elf_parser.cpp). Other pages may have that address later,
/// so the address alone does not tell whether a recorded command is still right.
struct Binding {
    std::uint8_t* address = nullptr;
    /// Changes whenever the pages behind `address` may have.
    std::uint64_t generation = 0;

    bool operator==(const Binding&) const = default;
};

/// All memory that one context's device can reach, looked up by address range. Each smart pointer that it returns keeps
/// its memory and the context alive. Allocations and imports throw `Error`. Thread-safe.
class Memory {
public:
    using Held = std::shared_ptr<std::uint8_t>;
    /// A forked child gets a copy of `Tensor` memory, because the application can reach that.
    enum class Purpose { Internal, Tensor };

    explicit Memory(Context& context) : context_(context) {}

    /// The memory is page-aligned and all zero. The caller must keep the context alive until it calls `free`.
    void* allocate(std::size_t size, DeviceAccess access, Purpose purpose = Purpose::Internal);
    void free(void* memory) noexcept { release(static_cast<Address>(memory), std::nullopt); }
    Held allocate_shared(std::size_t size, DeviceAccess access, Purpose purpose = Purpose::Internal);

    /// Whether the driver can use pages that it did not allocate.
    bool can_import() const;
    /// Lets the device reach the caller's memory, which must be whole pages or already lie in driver memory.
    Held import_address(MutableBytes range);
    /// Gives `size` bytes of a file as read-only memory. They are mapped if they start on a page and the driver can
    /// import, and are copied otherwise.
    Held import_file(const std::filesystem::path& path, std::uint64_t offset, std::size_t size);
    /// Gives the start of a DMA-BUF, which must have at least `size` bytes. The descriptor stays the caller's.
    Held import_dma_buf(int descriptor, std::size_t size);

    /// Adds to `holds` each DMA-BUF that one of the bindings lies in. It takes no lock if there never was one.
    void hold_dma_bufs(std::span<const Binding> bindings, std::vector<Held>& holds);

    struct Holder {
        /// Unique to one allocation or import. 0 if the range is not driver memory.
        std::uint64_t serial = 0;
        bool is_read_only = false;
    };
    /// The allocation or import that holds the whole range. It makes no driver call.
    Holder holding(Bytes range) const;
    /// The answers of `holding` stay valid while this count does not change. It takes no lock.
    std::uint64_t free_count() const { return free_count_; }

    /// Lets the device reach a tensor's memory for as long as the result lives. Keep that for one inference only: the
    /// driver pins the pages and reserves their address, whatever the application does with them. Null if the memory
    /// cannot be lent. Only calls with the same `owner` share a loan, since an address may come to mean other pages.
    std::shared_ptr<void> lend(Bytes range, DeviceAccess access, const std::shared_ptr<void>& owner);

private:
    using Address = const std::uint8_t*;

    struct Block {
        std::size_t size = 0;
        Holder holder;
        std::size_t holds = 1;
        std::optional<FileIdentity> dma_buf;
        std::shared_ptr<const void> keeper;
        Purpose purpose = Purpose::Internal;
    };

    struct Loan {
        std::size_t size = 0;
        const void* owner = nullptr;
        DeviceAccess access = DeviceAccess::Writes;
        std::weak_ptr<void> token;
    };

    using Blocks = std::map<Address, Block>;

    // These four are called with the lock held, and `hold` releases it.
    bool has_part_of(Bytes range) const;
    ze::Result import_pages(Bytes pages, DeviceAccess access) const;
    Blocks::iterator add(const void* start, Block block);
    Held hold(std::unique_lock<std::shared_mutex>& lock, Blocks::iterator block, Address pointed_at);

    /// Makes the caller's whole pages into driver memory, and holds `keeper` for as long as they are. Null if the
    /// driver already has a part of them.
    Held import(Bytes pages, DeviceAccess access, std::shared_ptr<const void> keeper);
    /// Drops one hold on the block at `start`. Given a `serial`, it leaves a later block at that address alone.
    void release(Address start, std::optional<std::uint64_t> serial) noexcept;
    void end_loan(Address start) noexcept;

    Context& context_;
    mutable std::shared_mutex mutex_;
    Blocks blocks_;
    std::map<Address, Loan> loans_;
    std::uint64_t last_serial_ = 0;
    std::atomic<std::uint64_t> free_count_ = 0;
    std::atomic<bool> has_had_dma_buf_ = false;
};

}  // namespace opennpu
