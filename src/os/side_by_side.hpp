// Spreading work over the cores, as far as this process may use them.
#pragma once

#include <cstdint>
#include <functional>

namespace opennpu {

/// Calls `work` with each number below `count`, in that order, on up to `width` threads of which this is one. It
/// returns when all calls have. After an exception no further call begins, and that of the lowest number is thrown.
void side_by_side(std::size_t count, std::size_t width, const std::function<void(std::size_t)>& work);

/// The cores that this process may run on, and that its container has time for. At least 1. Linux only.
std::size_t usable_cores();
/// The bytes that can still be taken without swapping, within the limit of this process's container. Linux only.
std::uint64_t usable_memory();

}  // namespace opennpu
