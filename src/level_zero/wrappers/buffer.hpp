#pragma once

#include "level_zero/wrappers/binding.hpp"
#include "level_zero/wrappers/memory.hpp"

namespace opennpu {

/// Where the device finds one argument: in the tensor's own memory if it can reach that, and otherwise in a copy.
class Buffer {
public:
    Buffer(Memory& memory, DeviceAccess access) : memory_(memory), access_(access) {}

    /// Whether the last `place` still holds for that range.
    bool is_placed(Bytes range);
    /// `owner` keeps the range alive. Throws `Error` if the device is to write to memory that is read-only.
    void place(Bytes range, bool may_use_in_place, const std::shared_ptr<void>& owner);
    /// For data that is in no one range.
    std::uint8_t* place_copy(std::size_t size);
    /// Ends the device's use of the last range.
    void forget();

    /// After an inference, since the application may unmap or replace its pages before the next.
    void end_loan();

    bool is_in_place() const { return placement_.is_in_place; }
    Binding binding() const { return {placement_.device, generation_}; }

private:
    Memory& memory_;
    DeviceAccess access_;

    /// It holds until the range moves or grows.
    struct Placement {
        Bytes range;
        bool is_in_place = false;
        std::uint8_t* device = nullptr;
        /// Not 0 if the range is driver memory, and the memory's `free_count` when that was last seen to hold.
        std::uint64_t serial = 0;
        std::uint64_t free_count = 0;
    } placement_;
    std::uint64_t generation_ = 0;
    std::shared_ptr<void> loan_;
    Memory::Held copy_;
    std::size_t copy_size_ = 0;
};

}  // namespace opennpu
