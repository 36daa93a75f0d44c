#include "os/page_buffer.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace opennpu {
namespace {

// From this size on memory is mapped: it returns to the system when freed, and can have huge pages.
constexpr std::size_t kMappedFrom = std::size_t{2} << 20U;
constexpr std::size_t kAddressSpace = std::size_t{1} << 47U;
constexpr std::align_val_t kAligned{kPageSize};

}  // namespace

void prefer_huge_pages(void* from_malloc) {
    if (const std::size_t size = malloc_usable_size(from_malloc); size >= kMappedFrom) {
        // From the start of its first page, so that a mapping stays in one piece and can still be moved whole.
        const std::size_t offset = reinterpret_cast<std::uintptr_t>(from_malloc) % kPageSize;
        madvise(static_cast<char*>(from_malloc) - offset, size + offset, MADV_HUGEPAGE);
    }
}

void return_freed_memory() { malloc_trim(0); }

PageBuffer::PageBuffer(std::size_t size) : size_(size) {
    if (size >= kAddressSpace) {
        throw std::bad_alloc();
    }
    const std::size_t capacity = round_up(size, kPageSize);
    if (size < kMappedFrom) {
        data_ = {static_cast<std::uint8_t*>(::operator new(capacity, kAligned)),
                 [](void* block) { ::operator delete(block, kAligned); }};
        std::fill_n(data_.get() + size, capacity - size, 0);
        return;
    }
    void* mapped = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        throw std::bad_alloc();
    }
    madvise(mapped, capacity, MADV_HUGEPAGE);
    data_ = {static_cast<std::uint8_t*>(mapped), [capacity](void* block) { munmap(block, capacity); }};
}

}  // namespace opennpu
