// This file is compiled for AVX2. It must use no C++ template, because the linker could pick this file's copy of one
// for code that has to run on any processor.
#include "base/checksum_avx2.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace opennpu {

void update_checksum_with_avx2(void* state, const void* bytes, std::size_t size) {
    XXH3_64bits_update(static_cast<XXH3_state_t*>(state), bytes, size);
}

}  // namespace opennpu
