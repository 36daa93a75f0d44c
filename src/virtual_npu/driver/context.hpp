#pragma once

#include <map>
#include <optional>

#include "os/shared_buffer.hpp"
#include "virtual_npu/machine/machine.hpp"

namespace opennpu::virtual_npu {

/// Memory that the device can reach: the driver's own, or a caller's that was imported.
struct Allocation {
    std::optional<MemoryClaim> claim;
    std::optional<SharedBuffer> buffer;
    /// Of a DMA-BUF.
    std::shared_ptr<void> mapping;
    MutableBytes bytes;
    bool is_read_only = false;
    std::uint64_t id = 0;
};

/// Thread-safe.
class VirtualContext : public Object<ze::ContextHandle> {
public:
    /// Intel's plugin has one context for all its cores, so a child's new core is given the parent's.
    static constexpr bool kSurvivesFork = true;

    explicit VirtualContext(Machine& owner) : machine(share(owner)) {}

    /// All zero.
    void* allocate(std::size_t size);
    void* import(MutableBytes memory, bool read_only);
    /// Maps all of it. Any file that can be mapped may play a DMA-BUF, such as one from `memfd_create`.
    void* import_dma_buf(int descriptor);
    void free(void* memory);

    /// The allocation that holds the address, if any does.
    std::shared_ptr<const Allocation> find(const void* address) const;
    /// Throws `Refusal` unless the device can reach the whole range.
    std::shared_ptr<const Allocation> require_reachable(const void* address, std::size_t size) const;

    /// Counts an inference as it is submitted, so that the same ones fail on every run. False from the one at which
    /// the profile loses the device. It stays lost for this context alone.
    bool admit_inference();
    [[noreturn]] void lose();
    void require_alive();

    const std::shared_ptr<Machine> machine;
    std::atomic<std::size_t> queues = 0;

private:
    void* add(const std::shared_ptr<Allocation>& allocation);

    /// Both under `fork_mutex`. No allocation may be destroyed under it.
    std::map<const std::uint8_t*, std::shared_ptr<const Allocation>> allocations_;
    std::uint64_t last_id_ = 0;
    std::atomic<bool> doomed_ = false;
    std::atomic<bool> lost_ = false;
};

}  // namespace opennpu::virtual_npu
