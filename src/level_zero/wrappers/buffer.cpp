#include "level_zero/wrappers/buffer.hpp"

#include <utility>

#include "base/error.hpp"

namespace opennpu {

bool Buffer::is_placed(Bytes range) {
    if (range.data() != placement_.range.data() || range.size() != placement_.range.size() ||
        placement_.device == nullptr) {
        return false;
    }
    // A tensor that has grown and shrunk again may have new memory at its old address.
    const std::uint64_t free_count = memory_.free_count();
    return placement_.serial == 0 || std::exchange(placement_.free_count, free_count) == free_count ||
           memory_.holding(range).serial == placement_.serial;
}

void Buffer::forget() {
    placement_ = {};
    loan_.reset();
}

void Buffer::end_loan() {
    if (loan_) {
        loan_.reset();
        placement_.device = nullptr;
    }
}

void Buffer::place(Bytes range, bool may_use_in_place, const std::shared_ptr<void>& owner) {
    forget();
    const std::uint64_t free_count = memory_.free_count();
    const Memory::Holder holder = memory_.holding(range);
    if (holder.is_read_only && access_ == DeviceAccess::Writes) {
        throw Error("A result cannot be written to its tensor.", "that memory was imported as read-only.",
                    "pass writable memory.");
    }
    if (may_use_in_place && holder.serial == 0) {
        loan_ = memory_.lend(range, access_, owner);
    }
    if (may_use_in_place && (holder.serial != 0 || loan_)) {
        ++generation_;
        placement_ = {range, true, const_cast<std::uint8_t*>(range.data()), holder.serial, free_count};
    } else {
        place_copy(range.size());
        placement_.range = range;
    }
}

std::uint8_t* Buffer::place_copy(std::size_t size) {
    if (!copy_ || copy_size_ < size) {
        copy_.reset();
        ++generation_;
        copy_ = memory_.allocate_shared(size, access_);
        copy_size_ = size;
    }
    placement_ = {.device = copy_.get()};
    return copy_.get();
}

}  // namespace opennpu
