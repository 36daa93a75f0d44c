// The payload of a real blob is an ELF file from Intel's compiler. This reads what can be told of it without a driver.
#pragma once

#include "formats/port.hpp"
#include "formats/source.hpp"

namespace opennpu {

inline constexpr std::string_view kElfMagic =
    "\x7f"
    "ELF";

struct ElfFacts {
    /// The descriptor that the compiler stored. If there is none, it is rebuilt from the sections that the loader
    /// checks, and ends with `Descriptor::kRebuiltMark`.
    std::string descriptor;
    /// The model's name and the graph's arguments, states and shapes included. It has no ports if their records are of
    /// a form that we do not know.
    ModelSummary graph;
    /// The compiler's own estimate of one inference, at the highest clock that it models.
    std::optional<double> estimate_ms;
    /// The size without padding: where the last section, or the section table, ends.
    std::uint64_t size = 0;

    /// Reads the section table and a few records, and no weights. Throws `Error` if the file is not a sound NPU one.
    static ElfFacts read(const Source& elf);
};

}  // namespace opennpu
