#include "virtual/level_zero/context.hpp"

#include <fmt/format.h>

#include "core/abi/npu_extensions.hpp"
#include "core/base/json.hpp"
#include "core/base/page_buffer.hpp"

namespace opennpu::virtual_npu {

void* Context::allocate(std::size_t size) {
    if (size == 0) {
        throw Refusal(ze::Result::UnsupportedSize, "An allocation cannot be empty.");
    }
    auto allocation = std::make_shared<Allocation>();
    allocation->claim.emplace(machine, size);
    allocation->bytes = allocation->buffer.emplace(size).pages();
    return add(allocation);
}

void* Context::import(MutableBytes memory) {
    machine->require(ze::kSystemMemoryExtension, {1, 0}, "Importing memory");
    if (memory.empty() || !is_page_aligned(memory)) {
        throw Refusal(ze::Result::UnsupportedAlignment, "Imported memory must be whole pages.");
    }
    auto allocation = std::make_shared<Allocation>();
    allocation->bytes = memory;
    if (machine->traces()) {
        machine->trace("import_memory", {{"size", memory.size()}});
    }
    return add(allocation);
}

void* Context::add(const std::shared_ptr<Allocation>& allocation) {
    const MutableBytes bytes = allocation->bytes;
    std::vector<std::shared_ptr<const Allocation>> stale;
    const std::scoped_lock lock(fork_mutex());
    allocation->id = ++last_id_;
    auto overlap = allocations_.lower_bound(bytes.data());
    if (overlap != allocations_.begin() && std::to_address(std::prev(overlap)->second->bytes.end()) > bytes.data()) {
        --overlap;
    }
    while (overlap != allocations_.end() && overlap->first < std::to_address(bytes.end())) {
        if (!allocation->buffer) {
            throw Refusal(ze::Result::InvalidArgument, "That memory is already the driver's.");
        }
        // The system gave us these addresses, so whoever imported them has freed them since.
        stale.push_back(overlap->second);
        overlap = allocations_.erase(overlap);
    }
    allocations_.emplace(bytes.data(), allocation);
    return bytes.data();
}

void Context::free(void* memory) {
    std::unique_lock lock(fork_mutex());
    const auto freed = allocations_.extract(static_cast<const std::uint8_t*>(memory));
    lock.unlock();
    if (!freed) {
        throw Refusal(ze::Result::InvalidArgument, "That address starts no allocation.");
    }
}

std::shared_ptr<const Allocation> Context::find(const void* address) const {
    const auto* byte = static_cast<const std::uint8_t*>(address);
    const std::scoped_lock lock(fork_mutex());
    const auto next = allocations_.upper_bound(byte);
    if (next == allocations_.begin()) {
        return nullptr;
    }
    const auto& [start, allocation] = *std::prev(next);
    return byte < start + allocation->bytes.size() ? allocation : nullptr;
}

std::shared_ptr<const Allocation> Context::require_reachable(const void* address, std::size_t size) const {
    auto allocation = find(address);
    if (!allocation ||
        size > allocation->bytes.size() - (static_cast<const std::uint8_t*>(address) - allocation->bytes.data())) {
        throw Refusal(ze::Result::InvalidArgument, fmt::format("{} bytes at {} are not driver memory.", size, address));
    }
    return allocation;
}

void Context::begin_inference() {
    if (machine->loses_device_now()) {
        lost_ = true;
    }
    require_alive();
}

void Context::require_alive() const {
    if (lost_) {
        throw Refusal(ze::Result::DeviceLost, "The device was lost.");
    }
}

}  // namespace opennpu::virtual_npu

namespace opennpu::ze {

Result zeContextCreate(Driver* driver, const ContextDesc* /*desc*/, Context** context) {
    return guarded([&] { deref(context) = npu::create<npu::Context>(as<npu::Driver>(driver).machine); });
}

Result zeContextDestroy(Context* context) { return npu::destroy<npu::Context>(context); }

Result zeMemAllocHost(Context* context, const HostMemoryDesc* desc, std::size_t size, std::size_t alignment,
                      void** memory) {
    return guarded([&] {
        auto& owner = as<npu::Context>(context);
        deref(memory) = nullptr;
        npu::for_each_chained<SystemMemoryDesc>(deref(desc).next, [&](const SystemMemoryDesc& system) {
            *memory = owner.import({static_cast<std::uint8_t*>(system.memory), system.size});
        });
        if (*memory == nullptr && alignment > kPageSize) {
            throw npu::Refusal(Result::UnsupportedAlignment, "Memory is aligned to pages, and no further.");
        }
        if (*memory == nullptr) {
            *memory = owner.allocate(size);
        }
    });
}

Result zeMemFree(Context* context, void* memory) {
    return guarded([&] { as<npu::Context>(context).free(memory); });
}

Result zeMemGetAllocProperties(Context* context, const void* memory, AllocationProperties* properties,
                               Device** /*device*/) {
    return guarded([&] {
        const auto allocation = as<npu::Context>(context).find(memory);
        deref(properties).id = allocation ? allocation->id : 0;
        properties->kind = AllocationProperties::Foreign;
        if (allocation) {
            // For an import too, as in Intel's driver. Its plugin until 2026.3 fails on the kind that 1.18 has for
            // that.
            properties->kind = AllocationProperties::Host;
            properties->page_size = kPageSize;
        }
    });
}

Result zeMemGetAddressRange(Context* context, const void* memory, void** base, std::size_t* size) {
    return guarded([&] {
        const MutableBytes bytes = as<npu::Context>(context).require_reachable(memory, 1)->bytes;
        if (base != nullptr) {
            *base = bytes.data();
        }
        if (size != nullptr) {
            *size = bytes.size();
        }
    });
}

}  // namespace opennpu::ze
