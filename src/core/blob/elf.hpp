#pragma once

#include "core/blob/source.hpp"

namespace opennpu {

inline constexpr std::string_view kElfMagic =
    "\x7f"
    "ELF";

/// What we read from the output of Intel's compiler.
struct ElfFacts {
    /// The stored one, or else one rebuilt from the sections that the driver's loader checks.
    std::string descriptor;
    std::string model_name;
    /// Where its last section, or its section table, ends.
    std::uint64_t size = 0;

    /// Reads the section table and a few small records. Throws `Error`.
    static ElfFacts read(const Source& elf);
};

}  // namespace opennpu
