// An allocator of shared memory, built on `SharedBlock` alone. Small buffers lie together in one block, since each
// block costs a descriptor.
#pragma once

#include "os/shared_block.hpp"

namespace opennpu {

/// Owns whole pages of a `SharedBlock`. Any thread may make or destroy one. Destroying it in a forked child leaves the
/// parent's pages alone.
class SharedBuffer {
public:
    /// Rounds `size` up to at least one page. The pages are zero. Throws `std::bad_alloc` or `Error`.
    explicit SharedBuffer(std::size_t size);
    ~SharedBuffer();
    SharedBuffer(const SharedBuffer&) = delete;
    SharedBuffer& operator=(const SharedBuffer&) = delete;

    MutableBytes pages() const { return pages_; }
    /// Copies `source`, which must fit, to that offset, and returns the copy.
    Bytes write(std::size_t offset, Bytes source) const;

private:
    const Birthplace birthplace_;
    std::shared_ptr<const SharedBlock> block_;
    MutableBytes pages_;
};

/// The block that holds all of `range`. Null unless that is a block of the buffers that this process has made.
/// Thread-safe.
std::shared_ptr<const SharedBlock> shared_block_holding(Bytes range);

}  // namespace opennpu
