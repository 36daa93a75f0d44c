#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace opennpu {

/// Opens a regular file. `kind` names it in the error, such as "The model".
std::ifstream open_file(const std::filesystem::path& path, std::string_view kind);

/// Reads a text file as UTF-8 without a byte-order mark, whether it was saved as UTF-8 or as UTF-16.
/// Pipes are read too. Refuses more than `limit` bytes.
std::string read_text_file(const std::filesystem::path& path, std::string_view kind, std::size_t limit);

/// What a folder holds under names that start with `prefix`, in order of name. Nothing if it cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder, std::string_view prefix);

}  // namespace opennpu
