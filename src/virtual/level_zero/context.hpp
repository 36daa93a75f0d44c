#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "core/base/page_buffer.hpp"
#include "virtual/machine/machine.hpp"

namespace opennpu::virtual_npu {

/// Memory that the device can reach: the driver's own, or a caller's that was imported.
struct Allocation {
    std::optional<MemoryClaim> claim;
    std::optional<PageBuffer> buffer;
    MutableBytes bytes;
    std::uint64_t id = 0;
};

/// Thread-safe.
class Context : public Object<ze::Context> {
public:
    explicit Context(Machine& owner) : machine(share(owner)) {}

    void* allocate(std::size_t size, bool written_by_device);
    void* import(MutableBytes memory);
    void free(void* memory);

    /// The allocation that holds the address, if any does.
    std::shared_ptr<const Allocation> find(const void* address) const;
    /// Throws `Refusal` unless the device can reach the whole range.
    std::shared_ptr<const Allocation> require_reachable(const void* address, std::size_t size) const;

    /// A lost device stays lost for this context. A new context finds it working again.
    void lose() { lost_ = true; }
    void require_alive() const;

    const std::shared_ptr<Machine> machine;

private:
    void* add(std::shared_ptr<Allocation> allocation);

    mutable std::mutex mutex_;
    std::map<const std::uint8_t*, std::shared_ptr<const Allocation>> allocations_;
    std::uint64_t last_id_ = 0;
    std::atomic<bool> lost_ = false;
};

}  // namespace opennpu::virtual_npu
