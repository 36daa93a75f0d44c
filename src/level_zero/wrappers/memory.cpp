#include "level_zero/wrappers/memory.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "formats/source.hpp"
#include "level_zero/wrappers/context.hpp"
#include "os/files.hpp"
#include "os/fork_copies.hpp"
#include "os/mapped_memory.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {
namespace {

ze::HostMemoryDesc desc_for(DeviceAccess access) {
    ze::HostMemoryDesc desc;
    desc.flags = access == DeviceAccess::Reads ? ze::HostMemoryDesc::kWriteCombined : 0;
    return desc;
}

/// The entries that overlap `range`, in a map from starts to things with a size.
template <class Map>
auto overlapping(Map& map, Bytes range) {
    auto first = map.lower_bound(range.data());
    if (first != map.begin() && std::prev(first)->first + std::prev(first)->second.size > range.data()) {
        --first;
    }
    return std::pair(first, map.lower_bound(range.data() + range.size()));
}

template <class Map>
auto entry_holding(Map& map, Bytes range) {
    auto found = map.upper_bound(range.data());
    if (found == map.begin()) {
        return map.end();
    }
    --found;
    const auto offset = static_cast<std::size_t>(range.data() - found->first);
    return offset < found->second.size && range.size() <= found->second.size - offset ? found : map.end();
}

}  // namespace

Memory::Blocks::iterator Memory::add(const void* start, Block block) {
    // A block that overlaps the new one is stale: the application has freed memory that it had imported. The driver
    // finds buffers by address, and would take the old pages for a part of the new block (intel/linux-npu-driver,
    // umd/vpu_driver/source/device/vpu_device_context.cpp).
    const Bytes range(static_cast<Address>(start), block.size);
    if (const auto [first, last] = overlapping(blocks_, range); first != last) {
        for (auto stale = first; stale != last; ++stale) {
            if (stale->first != range.data()) {
                context_.api().zeMemFree(context_.handle(), const_cast<std::uint8_t*>(stale->first));
            }
        }
        blocks_.erase(first, last);
        ++free_count_;
    }
    block.holder.serial = ++last_serial_;
    return blocks_.emplace(range.data(), std::move(block)).first;
}

bool Memory::has_part_of(Bytes range) const {
    const auto [first_loan, last_loan] = overlapping(loans_, range);
    const auto [first_block, last_block] = overlapping(blocks_, range);
    return first_loan != last_loan || first_block != last_block;
}

Memory::Held Memory::hold(std::unique_lock<std::shared_mutex>& lock, Blocks::iterator block, Address pointed_at) {
    auto deleter = [context = context_.shared_from_this(), start = block->first, serial = block->second.holder.serial](
                       void* /*memory*/) { context->memory().release(start, serial); };
    lock.unlock();  // If making the pointer fails, its deleter runs at once and takes the lock.
    return {const_cast<std::uint8_t*>(pointed_at), std::move(deleter)};
}

void Memory::release(Address start, std::optional<std::uint64_t> serial) noexcept {
    if (!may_release(context_.birthplace())) {
        return;
    }
    // Declared before the lock, so that the block's keeper is destroyed after the lock is released.
    Blocks::node_type freed;
    const std::scoped_lock lock(mutex_);
    const auto found = blocks_.find(start);
    if (found != blocks_.end() && (!serial || serial == found->second.holder.serial) && --found->second.holds == 0) {
        freed = blocks_.extract(found);
        if (freed.mapped().purpose == Purpose::Tensor) {
            forget_at_forks({start, freed.mapped().size});
        }
        ++free_count_;
        context_.api().zeMemFree(context_.handle(), const_cast<std::uint8_t*>(start));
    }
}

void* Memory::allocate(std::size_t size, DeviceAccess access, Purpose purpose) {
    context_.birthplace().require_here();
    const ze::HostMemoryDesc desc = desc_for(access);
    // Rounding a huge size wraps around. The driver then gets the size itself, and refuses it.
    const std::size_t rounded = std::max(size, round_up(std::max<std::size_t>(size, 1), kPageSize));
    void* memory = nullptr;
    const std::scoped_lock lock(mutex_);
    if (const auto result = context_.api().zeMemAllocHost(context_.handle(), &desc, rounded, kPageSize, &memory);
        result != ze::Result::Success) {
        context_.check(result, "allocate " + human_size(rounded));
    }
    add(memory, {.size = rounded, .purpose = purpose});
    if (purpose == Purpose::Tensor) {
        copy_at_forks({static_cast<std::uint8_t*>(memory), rounded});
    }
    return memory;
}

Memory::Held Memory::allocate_shared(std::size_t size, DeviceAccess access, Purpose purpose) {
    return {static_cast<std::uint8_t*>(allocate(size, access, purpose)),
            [context = context_.shared_from_this()](void* memory) { context->memory().free(memory); }};
}

bool Memory::can_import() const { return static_cast<bool>(context_.device().extension(ze::kSystemMemoryExtension)); }

ze::Result Memory::import_pages(Bytes pages, DeviceAccess access) const {
    ze::SystemMemoryDesc system;
    system.memory = const_cast<std::uint8_t*>(pages.data());
    system.size = pages.size();
    ze::HostMemoryDesc desc = desc_for(access);
    desc.next = &system;
    void* memory = nullptr;
    return context_.api().zeMemAllocHost(context_.handle(), &desc, pages.size(), kPageSize, &memory);
}

Memory::Held Memory::import(Bytes pages, DeviceAccess access, std::shared_ptr<const void> keeper) {
    context_.birthplace().require_here();
    std::unique_lock lock(mutex_);
    if (has_part_of(pages)) {
        return nullptr;
    }
    context_.check(import_pages(pages, access), "import " + human_size(pages.size()));
    Block block{
        .size = pages.size(), .holder = {.is_read_only = access == DeviceAccess::Reads}, .keeper = std::move(keeper)};
    return hold(lock, add(pages.data(), std::move(block)), pages.data());
}

Memory::Held Memory::import_dma_buf(int descriptor, std::size_t size) {
    const auto refusal = [&](const std::string& why, const std::string& hint) {
        return Error(fmt::format("The DMA-BUF {} was refused.", descriptor), why, hint);
    };
    context_.birthplace().require_here();
    const Api& api = context_.api();
    ze::ExternalMemoryProperties external;
    context_.check(api.zeDeviceGetExternalMemoryProperties(context_.device().handle(), &external), "list its imports");
    if ((external.memory_imports & ze::ExternalMemoryProperties::kDmaBuf) == 0) {
        throw refusal("this driver imports none.", "update the driver, or copy the data to a host tensor.");
    }
    const auto identity = identity_of(descriptor);
    if (!identity) {
        throw refusal(system_message(errno) + ".", "pass the buffer's open file descriptor.");
    }

    // Imports of one buffer share a block. The kernel gives them all one handle, which the first free would close.
    std::unique_lock lock(mutex_);
    auto block = std::find_if(blocks_.begin(), blocks_.end(), [&](const auto& each) {
        return each.second.dma_buf && each.second.dma_buf->is_same_file(*identity);
    });
    if (block != blocks_.end()) {
        ++block->second.holds;
    } else {
        ze::DescriptorImportDesc import;
        import.descriptor = descriptor;
        ze::HostMemoryDesc desc;
        desc.next = &import;
        void* memory = nullptr;
        const std::size_t pages = round_up(std::max<std::size_t>(size, 1), kPageSize);
        context_.check(api.zeMemAllocHost(context_.handle(), &desc, pages, kPageSize, &memory), "import a DMA-BUF");
        // The driver maps the whole buffer, whatever size it was told (intel/linux-npu-driver,
        // umd/vpu_driver/source/memory/vpu_buffer_object.cpp).
        void* base = nullptr;
        std::size_t whole = 0;
        if (const auto result = api.zeMemGetAddressRange(context_.handle(), memory, &base, &whole);
            result != ze::Result::Success) {
            api.zeMemFree(context_.handle(), memory);
            context_.check(result, "measure a DMA-BUF");
        }
        block = add(memory, {.size = whole, .dma_buf = identity});
        has_had_dma_buf_ = true;
    }
    const std::size_t whole = block->second.size;
    Held held = hold(lock, block, block->first);
    if (size > whole) {
        throw refusal(fmt::format("it has {} bytes, and the tensor needs {}.", whole, size), "pass a larger buffer.");
    }
    return held;
}

void Memory::hold_dma_bufs(std::span<const Binding> bindings, std::vector<Held>& holds) {
    for (const Binding& binding : has_had_dma_buf_ ? bindings : bindings.first(0)) {
        std::unique_lock lock(mutex_);
        if (const auto block = entry_holding(blocks_, {binding.address, 1});
            block != blocks_.end() && block->second.dma_buf) {
            ++block->second.holds;
            holds.push_back(hold(lock, block, block->first));
        }
    }
}

Memory::Held Memory::import_address(MutableBytes range) {
    context_.birthplace().require_here();
    std::unique_lock lock(mutex_);
    if (const auto block = entry_holding(blocks_, range); block != blocks_.end()) {
        ++block->second.holds;
        return hold(lock, block, range.data());
    }
    lock.unlock();
    const std::string summary =
        fmt::format("{} bytes at {} were not imported.", range.size(), static_cast<const void*>(range.data()));
    if (range.data() == nullptr || range.empty() || !is_page_aligned(range)) {
        throw Error(summary, fmt::format("the address and the size must be multiples of {}, and not 0.", kPageSize),
                    "align both, or pass the memory as an ordinary tensor, which is copied.");
    }
    if (!can_import()) {
        throw Error(summary, "this driver imports no memory.",
                    "update the driver, or pass the memory as an ordinary tensor, which is copied.");
    }
    // If the driver already has some of these pages, the range is returned unimported, and serves as ordinary memory.
    Held imported = import(range, DeviceAccess::Writes, nullptr);
    return imported ? imported : Held(Held(), range.data());
}

Memory::Held Memory::import_file(const std::filesystem::path& path, std::uint64_t offset, std::size_t size) {
    std::ifstream stream = open_file(path, "The tensor's file");
    const Source file(stream);
    if (offset > file.size() || size > file.size() - offset) {
        throw Error(fmt::format("The tensor's file {} is too short.", quote(path.string())),
                    fmt::format("it has {} bytes, and the tensor needs {} from byte {} on.", file.size(), size, offset),
                    "check the shape and the offset.");
    }
    if (size != 0 && offset % kPageSize == 0 && can_import()) {
        const std::size_t mapped = round_up(size, kPageSize);
        if (const auto pages = map_to_read(path, offset, mapped)) {
            if (Held imported = import({pages.get(), mapped}, DeviceAccess::Reads, pages)) {
                return imported;
            }
        }
    }
    Held copy = allocate_shared(size, DeviceAccess::Reads);
    file.read_into(offset, {copy.get(), size});
    return copy;
}

Memory::Holder Memory::holding(Bytes range) const {
    const std::shared_lock lock(mutex_);
    const auto block = entry_holding(blocks_, range);
    return block != blocks_.end() ? block->second.holder : Holder();
}

std::shared_ptr<void> Memory::lend(Bytes range, DeviceAccess access, const std::shared_ptr<void>& owner) {
    if (range.empty() || !is_page_aligned(range) || !can_import()) {
        return nullptr;
    }
    std::unique_lock lock(mutex_);
    if (const auto found = loans_.find(range.data()); found != loans_.end()) {
        const Loan& known = found->second;
        const bool serves = known.owner == owner.get() && known.size >= range.size() && known.access >= access;
        return serves ? known.token.lock() : nullptr;
    }
    // The driver checks only where an import starts, so it would accept an overlap and then confuse the two
    // (intel/linux-npu-driver, umd/level_zero_driver/source/memory.cpp).
    if (has_part_of(range)) {
        return nullptr;
    }
    // The loan is writable where possible, so that the same tensor can also be another request's output.
    if (import_pages(range, DeviceAccess::Writes) == ze::Result::Success) {
        access = DeviceAccess::Writes;
    } else if (access == DeviceAccess::Writes || import_pages(range, access) != ze::Result::Success) {
        return nullptr;
    }
    // Only the token's deleter removes this entry, so the reference stays valid while the lock is released.
    Loan& loan = loans_[range.data()] = {range.size(), owner.get(), access};
    lock.unlock();  // If making the token fails, its deleter runs at once and takes the lock.
    std::shared_ptr<void> token(const_cast<std::uint8_t*>(range.data()),
                                [context = context_.shared_from_this(), owner](void* start) {
                                    context->memory().end_loan(static_cast<Address>(start));
                                });
    lock.lock();
    loan.token = token;
    return token;
}

void Memory::end_loan(Address start) noexcept {
    if (!may_release(context_.birthplace())) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    loans_.erase(start);
    context_.api().zeMemFree(context_.handle(), const_cast<std::uint8_t*>(start));
}

}  // namespace opennpu
