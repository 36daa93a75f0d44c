#pragma once

#include "base/bytes.hpp"

namespace opennpu {

inline constexpr std::size_t kPageSize = 4096;

inline bool is_page_aligned(Bytes bytes) {
    return reinterpret_cast<std::uintptr_t>(bytes.data()) % kPageSize == 0 && bytes.size() % kPageSize == 0;
}

/// Spares a large block that is about to be filled most of its page faults. It leaves a small one alone.
void prefer_huge_pages(void* from_malloc);

/// Page-aligned memory. The contents start undefined, except that the rest of the last page is zero.
class PageBuffer {
public:
    /// Throws `std::bad_alloc`.
    explicit PageBuffer(std::size_t size);
    ~PageBuffer();
    PageBuffer(const PageBuffer&) = delete;
    PageBuffer& operator=(const PageBuffer&) = delete;

    MutableBytes bytes() const { return {data_, size_}; }
    /// The contents with the zeros that fill their last page.
    MutableBytes pages() const { return {data_, round_up(size_, kPageSize)}; }

    /// A copy of `bytes`, padded with zeros to whole pages.
    static SharedBytes padded_copy(Bytes bytes);

private:
    std::uint8_t* data_ = nullptr;
    std::size_t size_;
};

}  // namespace opennpu
