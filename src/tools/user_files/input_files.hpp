// Keeps a command from overwriting a file that it reads.
#pragma once

#include <filesystem>
#include <vector>

namespace opennpu {

/// Throws `Error` if one of `outputs` is one of `models`, a file of its weights, or one of `others`.
void require_no_input(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& models, std::vector<std::filesystem::path> others);

}  // namespace opennpu
