// Files as memory, and what the system knows of memory that others have mapped. Every function is thread-safe.
#pragma once

#include <filesystem>
#include <memory>

#include "base/bytes.hpp"

namespace opennpu {

/// Pages that stay mapped for as long as a copy of this pointer lives.
using MappedPages = std::shared_ptr<std::uint8_t>;

/// Maps a part of a file, read-only. `offset` is a multiple of `kPageSize`. Null if the file cannot be mapped.
MappedPages map_to_read(const std::filesystem::path& path, std::uint64_t offset, std::size_t size);
/// Maps the start of an open file, so that writes reach the file and its other mappings. The caller keeps `descriptor`,
/// and may close it. Null if the file cannot be mapped.
MappedPages map_to_write(int descriptor, std::size_t size);

/// Whether all of these whole pages are mapped, with any protection. It touches none of them.
bool is_mapped(MutableBytes pages);
/// Whether a write to the page that starts here would succeed. It changes no byte, even while other threads write
/// there.
bool is_writable(std::uint8_t* page);

}  // namespace opennpu
