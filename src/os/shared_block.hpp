#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "os/file_descriptor.hpp"

namespace opennpu {

/// Pages that another process can map too. They have no name, so they go with the last process that has them.
/// A forked child keeps its view of them, but unless they are a segment, what it writes there stays its own.
class SharedBlock {
public:
    /// What another process needs beside `file`.
    struct Ticket {
        std::uint64_t size = 0;
        /// Under `ulimit -f` a file cannot have the size, and the pages are this System V segment instead.
        int segment = -1;
    };

    /// New pages, all zero, that take no memory until they are touched. Throws `std::bad_alloc` or `Error`.
    explicit SharedBlock(std::size_t size);
    /// Another process's.
    SharedBlock(const Ticket& ticket, const FileDescriptor& file);
    ~SharedBlock();
    SharedBlock(const SharedBlock&) = delete;
    SharedBlock& operator=(const SharedBlock&) = delete;

    MutableBytes bytes() const { return {data_, ticket_.size}; }
    const Ticket& ticket() const { return ticket_; }
    /// Empty for a segment.
    const FileDescriptor& file() const { return file_; }

    /// Copies to a part of `bytes`. For untouched pages that is faster than a plain copy.
    void write(std::uint8_t* destination, Bytes source) const;
    /// Maps the pages of a range in one call, in place of a fault for every few of them.
    static void prepare_to_read(MutableBytes range);
    /// Makes whole pages zero again, in every process, and gives the memory of many back.
    static void clear(MutableBytes pages);

private:
    void map(const FileDescriptor& file);

    Ticket ticket_;
    FileDescriptor file_;
    std::uint8_t* data_ = nullptr;
    std::optional<ForkAction> in_child_;
};

}  // namespace opennpu
