#pragma once

#include <memory>

#include "base/bytes.hpp"

namespace opennpu {

/// The 64-bit XXH3 hash. It detects damage, but not forgery. Stored blobs hold it, so its values must never change.
std::uint64_t checksum(Bytes bytes);

/// Computes `checksum` for bytes that arrive in pieces.
class RunningChecksum {
public:
    RunningChecksum();
    ~RunningChecksum();

    void add(Bytes bytes);
    std::uint64_t value() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace opennpu
