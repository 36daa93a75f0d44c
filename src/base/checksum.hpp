#pragma once

#include <memory>

#include "base/bytes.hpp"

namespace opennpu {

/// XXH3, 64 bits. It detects damage; it is no defence against forgery.
std::uint64_t checksum(Bytes bytes);

/// The same value, for bytes that arrive in pieces.
class RunningChecksum {
public:
    RunningChecksum();
    ~RunningChecksum();
    RunningChecksum(const RunningChecksum&) = delete;
    RunningChecksum& operator=(const RunningChecksum&) = delete;

    void add(Bytes bytes);
    std::uint64_t value() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace opennpu
