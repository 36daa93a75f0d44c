// A caller's pages and files as driver memory.
#pragma once

#include <filesystem>

#include "level_zero/wrappers/memory.hpp"

namespace opennpu {

/// The range must be whole pages, or lie in driver memory. Throws `Error`.
Memory::Held import_address(Memory& memory, MutableBytes range);

/// `size` bytes of a file, read-only. They are mapped if they start a page and the driver can import, and
/// otherwise copied. Throws `Error`.
Memory::Held import_file(Memory& memory, const std::filesystem::path& path, std::uint64_t offset, std::size_t size);

}  // namespace opennpu
