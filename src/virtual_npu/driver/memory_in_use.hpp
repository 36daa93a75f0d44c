#pragma once

#include <map>
#include <vector>

#include "base/bytes.hpp"

namespace opennpu::virtual_npu {

/// The memory that one submission reads or writes, from when it is submitted until it has run.
///
/// It is known across contexts, since one may import the memory of another.
class MemoryInUse {
public:
    MemoryInUse() = default;
    ~MemoryInUse() { release(); }
    MemoryInUse(const MemoryInUse&) = delete;
    MemoryInUse& operator=(const MemoryInUse&) = delete;

    /// False if work that was added earlier, by any submission, uses a part of it.
    bool add(Bytes range);
    void release();

private:
    struct Registry;
    using Ranges = std::multimap<const std::uint8_t*, std::size_t>;

    std::vector<Ranges::iterator> own_;
};

}  // namespace opennpu::virtual_npu
