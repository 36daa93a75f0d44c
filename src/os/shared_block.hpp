#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "os/file_descriptor.hpp"

namespace opennpu {

/// Pages that another process can map too. They have no name, so they go with the last process that has them.
/// A forked child keeps its view of them, but what it writes there stays its own.
class SharedBlock {
public:
    /// New pages, all zero, that take no memory until they are touched. Throws `std::bad_alloc` or `Error`.
    explicit SharedBlock(std::size_t size);
    /// Another process's.
    SharedBlock(std::size_t size, const FileDescriptor& file);
    ~SharedBlock();
    SharedBlock(const SharedBlock&) = delete;
    SharedBlock& operator=(const SharedBlock&) = delete;

    MutableBytes bytes() const { return {data_, size_}; }
    const FileDescriptor& file() const { return file_; }

    /// Copies to a part of `bytes`. For untouched pages that is faster than a plain copy.
    void write(std::uint8_t* destination, Bytes source) const;
    /// Maps the pages of a range in one call, in place of a fault for every few of them.
    static void prepare_to_read(MutableBytes range);
    /// Makes whole pages zero again, in every process, and gives the memory of many back.
    static void clear(MutableBytes pages);

private:
    void map(const FileDescriptor& file);

    std::size_t size_;
    FileDescriptor file_;
    std::uint8_t* data_ = nullptr;
    std::optional<ForkAction> in_child_;
};

}  // namespace opennpu
