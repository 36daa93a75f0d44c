#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

namespace opennpu {

/// Opens a regular file. `kind` names it in the error, such as "The model".
std::ifstream open_file(const std::filesystem::path& path, std::string_view kind);

/// Reads a text file as UTF-8 without a byte-order mark, whether it was saved as UTF-8 or as UTF-16.
/// Pipes are read too. Refuses more than `limit` bytes.
std::string read_text_file(const std::filesystem::path& path, std::string_view kind, std::size_t limit);

/// Writes a file whole or not at all, even if `write` throws or the process is killed.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace opennpu
