#include "virtual_npu/driver/context.hpp"

#include <fmt/format.h>

#include "level_zero/declarations/npu_extensions.hpp"
#include "os/mapped_memory.hpp"
#include "os/page_buffer.hpp"

namespace opennpu::virtual_npu {

void* VirtualContext::allocate(std::size_t size) {
    if (size == 0) {
        throw Refusal(ze::Result::UnsupportedSize, "An allocation cannot be empty.");
    }
    const auto claim = Machine::claim_memory(machine, size);
    const auto buffer = std::make_shared<SharedBuffer>(size);
    return add({.claim = claim, .owner = buffer, .bytes = buffer->pages()});
}

void* VirtualContext::import(MutableBytes memory, bool read_only) {
    machine->require(ze::kSystemMemoryExtension, {1, 0}, "Importing memory");
    if (memory.empty() || !is_page_aligned(memory)) {
        throw Refusal(ze::Result::UnsupportedAlignment, "Imported memory must be whole pages.");
    }
    // A real driver has the kernel pin the pages, which fails for these two reasons (DRM_IVPU_BO_CREATE_FROM_USERPTR in
    // intel/linux-npu-driver, linux/include/uapi/drm/ivpu_accel.h).
    if (!is_mapped(memory)) {
        throw Refusal(ze::Result::InvalidArgument, "That memory is not mapped.");
    }
    if (!read_only && !(is_writable(memory.data()) && is_writable(memory.last(kPageSize).data()))) {
        throw Refusal(ze::Result::InvalidArgument, "That memory is read-only, and was not imported as such.");
    }
    if (machine->traces()) {
        machine->trace("import_memory", {{"size", memory.size()}});
    }
    return add({.bytes = memory, .is_read_only = read_only});
}

std::shared_ptr<DmaBufImport::KernelHandle> VirtualContext::handle_of(const FileIdentity& buffer) {
    const std::scoped_lock lock(fork_mutex());
    std::erase_if(handles_, [](const auto& each) { return each->is_closed.load(); });
    const auto open =
        std::ranges::find_if(handles_, [&](const auto& each) { return each->buffer.is_same_file(buffer); });
    if (open != handles_.end()) {
        return *open;
    }
    handles_.push_back(std::make_shared<DmaBufImport::KernelHandle>());
    handles_.back()->buffer = buffer;
    return handles_.back();
}

void* VirtualContext::import_dma_buf(int descriptor) {
    const FileIdentity buffer = identity_of(descriptor).value_or(FileIdentity());
    const auto size = static_cast<std::size_t>(buffer.size);
    const MappedPages mapping = map_to_write(descriptor, size);
    if (!mapping) {
        throw Refusal(ze::Result::InvalidArgument, "That descriptor is no buffer that can be read and written.");
    }
    machine->trace("import_dma_buf", {{"size", size}});
    return add({.owner = mapping,
                .bytes = {mapping.get(), size},
                .dma_buf = std::make_shared<DmaBufImport>(handle_of(buffer))});
}

void* VirtualContext::add(Allocation described) {
    const auto allocation = std::make_shared<Allocation>(std::move(described));
    const MutableBytes bytes = allocation->bytes;
    // Declared before the lock, so that these allocations are destroyed after it is released.
    std::vector<std::shared_ptr<const Allocation>> stale;
    const std::scoped_lock lock(fork_mutex());
    allocation->id = ++last_id_;
    auto overlap = allocations_.lower_bound(bytes.data());
    if (overlap != allocations_.begin() && std::to_address(std::prev(overlap)->second->bytes.end()) > bytes.data()) {
        --overlap;
    }
    while (overlap != allocations_.end() && overlap->first < std::to_address(bytes.end())) {
        if (!allocation->owner) {
            throw Refusal(ze::Result::InvalidArgument, "That memory is already the driver's.");
        }
        // The system has just given us these addresses, so an import that covers them is stale: its owner freed the
        // memory without telling the driver. Intel's driver keys its buffers by their start, and fails only if that is
        // equal (intel/linux-npu-driver, umd/vpu_driver/source/device/vpu_device_context.cpp).
        if (overlap->first == bytes.data()) {
            throw Refusal(ze::Result::OutOfDeviceMemory,
                          "New memory has the address of an import that was never freed.");
        }
        stale.push_back(overlap->second);
        overlap = allocations_.erase(overlap);
    }
    allocations_.emplace(bytes.data(), allocation);
    return bytes.data();
}

void VirtualContext::free(void* memory) {
    std::unique_lock lock(fork_mutex());
    const auto freed = allocations_.extract(static_cast<const std::uint8_t*>(memory));
    lock.unlock();
    machine->note_call("zeMemFree");
    if (!freed) {
        throw Refusal(ze::Result::InvalidArgument, "That address starts no allocation.");
    }
    if (!freed.mapped()->claim) {
        machine->trace("end_import", {});
    }
}

std::shared_ptr<const Allocation> VirtualContext::find(const void* address) const {
    const auto* byte = static_cast<const std::uint8_t*>(address);
    const std::scoped_lock lock(fork_mutex());
    const auto next = allocations_.upper_bound(byte);
    if (next == allocations_.begin()) {
        return nullptr;
    }
    const auto& [start, allocation] = *std::prev(next);
    return byte < start + allocation->bytes.size() ? allocation : nullptr;
}

std::shared_ptr<const Allocation> VirtualContext::require_reachable(const void* address, std::size_t size) const {
    auto allocation = find(address);
    if (!allocation ||
        size > allocation->bytes.size() - (static_cast<const std::uint8_t*>(address) - allocation->bytes.data())) {
        throw Refusal(ze::Result::InvalidArgument, fmt::format("{} bytes at {} are not driver memory.", size, address));
    }
    return allocation;
}

bool VirtualContext::admit_inference() {
    if (!doomed_ && machine->loses_device_now()) {
        doomed_ = true;
    }
    return !doomed_;
}

void VirtualContext::lose() {
    lost_ = true;
    throw Refusal(ze::Result::DeviceLost, Error(ErrorKind::DeviceLost, "The device was lost."));
}

void VirtualContext::require_alive() {
    if (lost_) {
        lose();
    }
}

}  // namespace opennpu::virtual_npu

namespace opennpu::ze {

Result zeContextCreate(DriverHandle* driver, const ContextDesc* /*desc*/, ContextHandle** context) {
    return guarded([&] { deref(context) = npu::create<npu::VirtualContext>(as<npu::VirtualDriver>(driver).machine); });
}

Result zeContextDestroy(ContextHandle* context) {
    guarded([&] { as<npu::VirtualContext>(context).machine->note_call("zeContextDestroy"); });
    return npu::destroy<npu::VirtualContext>(context);
}

Result zeMemAllocHost(ContextHandle* context, const HostMemoryDesc* desc, std::size_t size, std::size_t alignment,
                      void** memory) {
    return guarded([&] {
        auto& owner = as<npu::VirtualContext>(context);
        deref(memory) = nullptr;
        const auto* const link = static_cast<const Link*>(deref(desc).next);
        if (link == nullptr) {
            if (alignment > kPageSize) {
                throw Refusal(Result::UnsupportedAlignment, "Memory is aligned to pages, and no further.");
            }
            *memory = owner.allocate(size);
        } else if (link->next == nullptr && link->type == SystemMemoryDesc::kType) {
            const auto& system = *static_cast<const SystemMemoryDesc*>(desc->next);
            // Intel's driver takes write-combined to mean read-only (intel/linux-npu-driver,
            // umd/level_zero_driver/source/memory.cpp).
            *memory = owner.import({static_cast<std::uint8_t*>(system.memory), system.size},
                                   (desc->flags & (HostMemoryDesc::kWriteCombined | HostMemoryDesc::kReadOnly)) != 0);
        } else if (const auto* import = static_cast<const DescriptorImportDesc*>(desc->next);
                   link->next == nullptr && link->type == DescriptorImportDesc::kType &&
                   import->kind == ExternalMemoryProperties::kDmaBuf) {
            *memory = owner.import_dma_buf(import->descriptor);
        } else {
            // Ignoring the descriptor and returning fresh memory would give wrong results and no error.
            throw Refusal(Result::UnsupportedFeature,
                          fmt::format("The virtual NPU knows no memory by the descriptor {:#x}.", link->type));
        }
    });
}

Result zeMemFree(ContextHandle* context, void* memory) {
    return guarded([&] { as<npu::VirtualContext>(context).free(memory); });
}

Result zeMemGetAllocProperties(ContextHandle* context, const void* memory, AllocationProperties* properties,
                               DeviceHandle** /*device*/) {
    return guarded([&] {
        const auto allocation = as<npu::VirtualContext>(context).find(memory);
        if (!allocation) {
            return Result::NotAvailable;
        }
        deref(properties).id = allocation->id;
        // Intel's driver reports an import as host memory too (intel/linux-npu-driver,
        // umd/level_zero_driver/source/memory.cpp). Level Zero 1.18 has a kind for imports, but Intel's plugin until
        // 2026.3 fails on it.
        properties->kind = AllocationProperties::Host;
        properties->page_size = kPageSize;
        return Result::Success;
    });
}

Result zeMemGetAddressRange(ContextHandle* context, const void* memory, void** base, std::size_t* size) {
    return guarded([&] {
        const MutableBytes bytes = as<npu::VirtualContext>(context).require_reachable(memory, 1)->bytes;
        if (base != nullptr) {
            *base = bytes.data();
        }
        if (size != nullptr) {
            *size = bytes.size();
        }
    });
}

}  // namespace opennpu::ze
