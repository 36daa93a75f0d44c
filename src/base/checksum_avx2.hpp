#pragma once

#include <cstddef>

namespace opennpu {

/// XXH3's update of an `XXH3_state_t`, at about twice the speed. Call it only if the processor has AVX2.
void update_checksum_with_avx2(void* state, const void* bytes, std::size_t size);

}  // namespace opennpu
