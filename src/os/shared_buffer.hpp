// Shared memory by the page. Small buffers lie together in blocks, since each block costs a descriptor.
#pragma once

#include "os/shared_block.hpp"

namespace opennpu {

class SharedBuffer {
public:
    /// Whole pages, all zero. Throws `std::bad_alloc` or `Error`.
    explicit SharedBuffer(std::size_t size);
    ~SharedBuffer();
    SharedBuffer(const SharedBuffer&) = delete;
    SharedBuffer& operator=(const SharedBuffer&) = delete;

    MutableBytes pages() const { return pages_; }
    /// Copies `source` to that offset, and returns the copy.
    Bytes write(std::size_t offset, Bytes source) const;

private:
    const Birthplace birthplace_;
    std::shared_ptr<const SharedBlock> block_;
    MutableBytes pages_;
};

/// The block that holds all of `range`. Null unless it lies in a `SharedBuffer` that this process made.
std::shared_ptr<const SharedBlock> shared_block_holding(Bytes range);

}  // namespace opennpu
