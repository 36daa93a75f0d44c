// A target defines `examine`. It may refuse its input with `Error`; anything else that goes wrong is a finding.
#pragma once

#include <cstdlib>

#include "base/bytes.hpp"
#include "base/checksum.hpp"
#include "base/error.hpp"

namespace opennpu::fuzz {

void examine(std::string& input);

inline void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

/// Makes a checksum right, so that the fuzzer reaches what lies behind it.
inline void repair_checksum(std::string& input, std::size_t field, std::size_t start, std::size_t size) {
    const std::uint64_t sum = checksum(as_bytes(input).subspan(start, size));
    std::memcpy(&input[field], &sum, sizeof(sum));
}

}  // namespace opennpu::fuzz

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer names it, once per program.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        std::string input(opennpu::as_text({data, size}));
        opennpu::fuzz::examine(input);
    } catch (const opennpu::Error&) {
    }
    return 0;
}
