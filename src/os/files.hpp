// Reading files and folders. A function that takes `kind`, such as "The model", throws an `Error` that names the file
// by it.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace opennpu {

/// Opens a regular file. A pipe or a device is refused, because opening it could block.
std::ifstream open_file(const std::filesystem::path& path, std::string_view kind);

/// Maps a regular file, so that only the pages that are touched are read. Nobody may shorten the file meanwhile.
SharedBytes map_file(const std::filesystem::path& path, std::string_view kind);

/// Reads a file or a pipe of at most `limit` bytes, and returns UTF-8 without a byte-order mark. The file is UTF-8, or
/// UTF-16 with a byte-order mark, as Windows' tools write it.
std::string read_text_file(const std::filesystem::path& path, std::string_view kind, std::size_t limit);

/// Whether the path leads to anything. Unlike `std::filesystem::exists`, it does not throw for a name that is too long
/// or a folder that cannot be searched.
bool is_present(const std::filesystem::path& path);

/// The entries of a folder whose names start with `prefix`, sorted. Empty if the folder cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder, std::string_view prefix);

}  // namespace opennpu
