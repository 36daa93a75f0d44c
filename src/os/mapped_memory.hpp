// Files as memory, and what the system knows of memory that others have mapped.
#pragma once

#include <filesystem>
#include <memory>

#include "base/bytes.hpp"

namespace opennpu {

/// Pages that stay mapped for as long as a copy of this pointer lives.
using MappedPages = std::shared_ptr<std::uint8_t>;

/// Maps a part of a file to be read. `offset` is a multiple of the page size. Null if the file cannot be mapped.
MappedPages map_to_read(const std::filesystem::path& path, std::uint64_t offset, std::size_t size);
/// Maps the start of an open file to be read and written. Null if it cannot be.
MappedPages map_to_write(int descriptor, std::size_t size);

/// Whether all of these whole pages are mapped.
bool is_mapped(MutableBytes pages);
/// Whether a write to this page would succeed. It changes nothing, and disturbs no other thread.
bool is_writable(std::uint8_t* page);

}  // namespace opennpu
