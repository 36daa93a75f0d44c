// The header of NumPy's .npy format, which says what kind of array follows it.
#pragma once

#include <vector>

#include "formats/source.hpp"

namespace opennpu {

struct NpyHeader {
    /// As NumPy spells it, such as "<f4".
    std::string type;
    std::vector<std::size_t> shape;
    /// Where the array starts in the file. `text` ignores it.
    std::uint64_t data_offset = 0;

    /// Reads the header of an array in C order. Throws an `Error` whose summary is only the cause.
    static NpyHeader read(const Source& file);
    /// Throws such an `Error` unless the rest of `file` is exactly the array. Call it before allocating the array.
    void require_data(const Source& file, std::size_t element_size) const;
    /// The bytes that precede the array in a file.
    std::string text() const;
};

}  // namespace opennpu
