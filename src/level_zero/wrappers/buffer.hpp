#pragma once

#include "level_zero/wrappers/memory.hpp"

namespace opennpu {

/// Decides where the device finds one argument: in the tensor's own memory if it can reach that, and otherwise in a
/// copy that this object owns. The caller moves the data to and from that copy. For one thread at a time.
class Buffer {
public:
    Buffer(Memory& memory, DeviceAccess access) : memory_(memory), access_(access) {}

    /// Whether the last `place` is still valid for this range. This is the fast path of a repeated inference.
    bool is_placed(Bytes range);
    /// `owner` keeps the range alive. Throws `Error` if the device is to write to memory that is read-only.
    void place(Bytes range, bool may_use_in_place, const std::shared_ptr<void>& owner);
    /// Returns room for a copy of `size` bytes, for data that does not lie in one range.
    std::uint8_t* place_copy(std::size_t size);
    /// Ends the device's use of the last range.
    void forget();

    /// Gives lent pages back. Call it after each inference: the application may unmap or replace them before the next.
    void end_loan();

    bool is_in_place() const { return placement_.is_in_place; }
    Binding binding() const { return {placement_.device, generation_}; }

private:
    Memory& memory_;
    DeviceAccess access_;

    /// The result of the last `place`.
    struct Placement {
        Bytes range;
        bool is_in_place = false;
        std::uint8_t* device = nullptr;
        /// If the range is driver memory: its block's serial, and `Memory::free_count` when that was last checked.
        std::uint64_t serial = 0;
        std::uint64_t free_count = 0;
    } placement_;
    std::uint64_t generation_ = 0;
    std::shared_ptr<void> loan_;
    Memory::Held copy_;
    std::size_t copy_size_ = 0;
};

}  // namespace opennpu
