#pragma once

#include <cstdint>

namespace opennpu {

/// The memory of one argument. A driver ties a command to the pages behind an address when it is recorded, and other
/// pages may have that address later. So the address alone does not tell whether a command is still right.
struct Binding {
    std::uint8_t* address = nullptr;
    /// Changes whenever the pages may have.
    std::uint64_t generation = 0;

    bool operator==(const Binding&) const = default;
};

}  // namespace opennpu
