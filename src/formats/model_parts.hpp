#pragma once

#include "base/bytes.hpp"

namespace opennpu {

/// The two halves of an IR, inside a buffer that someone else owns.
struct ModelParts {
    static constexpr std::uint32_t kCount = 2;
    /// A buffer that has addresses in place of weights starts with this number.
    static constexpr std::uint64_t kAddressedHeadSize = 48;

    Bytes xml;
    Bytes weights;

    /// Finds them in the buffer that a compiler is handed. Throws `Error`.
    static ModelParts of(Bytes serialized);
};

}  // namespace opennpu
