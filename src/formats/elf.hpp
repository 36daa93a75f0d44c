#pragma once

#include "formats/port.hpp"
#include "formats/source.hpp"

namespace opennpu {

inline constexpr std::string_view kElfMagic =
    "\x7f"
    "ELF";

/// What we read from the output of Intel's compiler.
struct ElfFacts {
    /// The stored one, or else one rebuilt from the sections that the driver's loader checks, and marked as such.
    std::string descriptor;
    /// The model's name, and the graph's arguments: states and shapes too. It has no ports if their records are of a
    /// form that we do not know.
    ModelSummary graph;
    /// The compiler's own estimate of one inference, at the highest clock that it models.
    std::optional<double> estimate_ms;
    /// Where its last section, or its section table, ends.
    std::uint64_t size = 0;

    /// Reads the section table and a few records. Throws `Error`.
    static ElfFacts read(const Source& elf);
};

}  // namespace opennpu
