#include "base/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/checksum_avx2.hpp"

namespace opennpu {

std::uint64_t checksum(Bytes bytes) {
    RunningChecksum sum;
    sum.add(bytes);
    return sum.value();
}

struct RunningChecksum::State {
    XXH3_state_t hash;
};

RunningChecksum::RunningChecksum() : state_(std::make_unique<State>()) { XXH3_64bits_reset(&state_->hash); }

RunningChecksum::~RunningChecksum() = default;

void RunningChecksum::add(Bytes bytes) {
    if (__builtin_cpu_supports("avx2")) {
        update_checksum_with_avx2(&state_->hash, bytes.data(), bytes.size());
    } else {
        XXH3_64bits_update(&state_->hash, bytes.data(), bytes.size());
    }
}

std::uint64_t RunningChecksum::value() const { return XXH3_64bits_digest(&state_->hash); }

}  // namespace opennpu
