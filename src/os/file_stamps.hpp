// Telling whether files have changed, without reading them.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace opennpu {

/// A number that changes whenever one of the files is written or replaced, even if its times are set back. 0 if that
/// cannot be promised: a file is missing, or its clock is too coarse to tell the last change from the next.
std::uint64_t stamp_of(std::span<const std::filesystem::path> files);

/// The files on a disk that this process has mapped at any of these addresses, each once.
std::vector<std::filesystem::path> files_mapped_at(std::vector<const void*> addresses);

}  // namespace opennpu
