#pragma once

#include <cstddef>

namespace opennpu {

/// Adds bytes to an `XXH3_state_t` about twice as fast as plain code. Call it only if the processor has AVX2.
void update_checksum_with_avx2(void* state, const void* bytes, std::size_t size);

}  // namespace opennpu
