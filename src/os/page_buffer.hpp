// Private memory in whole pages, which a driver can use in place.
#pragma once

#include <functional>

#include "base/bytes.hpp"

namespace opennpu {

inline constexpr std::size_t kPageSize = 4096;

/// Whether the bytes both start and end at the edge of a page.
inline bool is_page_aligned(Bytes bytes) {
    return reinterpret_cast<std::uintptr_t>(bytes.data()) % kPageSize == 0 && bytes.size() % kPageSize == 0;
}

/// Asks for huge pages for a large block from `malloc` or `realloc`, which saves most page faults in filling it. It is
/// only a hint, and may do nothing.
void prefer_huge_pages(void* from_malloc);

/// Gives the heap's freed memory back to the system, which `free` does only at the heap's end. Linux only.
void return_freed_memory();

/// Owns page-aligned memory. The contents start undefined, except that the rest of the last page is zero. A large
/// buffer goes back to the system as soon as it is destroyed.
class PageBuffer {
public:
    /// Throws `std::bad_alloc`.
    explicit PageBuffer(std::size_t size);

    MutableBytes bytes() const { return {data_.get(), size_}; }
    /// The contents with the zeros that fill their last page.
    MutableBytes pages() const { return {data_.get(), round_up(size_, kPageSize)}; }

    /// A page-aligned copy of `bytes`, padded with zeros to whole pages. Throws `std::bad_alloc`.
    static SharedBytes padded_copy(Bytes bytes) {
        const auto buffer = std::make_shared<PageBuffer>(bytes.size());
        std::copy(bytes.begin(), bytes.end(), buffer->bytes().begin());
        return {buffer->pages(), buffer};
    }

private:
    std::unique_ptr<std::uint8_t, std::function<void(void*)>> data_;
    std::size_t size_;
};

}  // namespace opennpu
