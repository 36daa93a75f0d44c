// Which files a command reads, so that it overwrites none of them, and notices when one changes.
#pragma once

#include <filesystem>
#include <vector>

#include "tools/terminal/commands.hpp"

namespace opennpu {

/// The model's own file, and those that may hold its weights. Not all of them need exist.
std::vector<std::filesystem::path> files_of_model(const std::filesystem::path& model);

/// The files that the edits read.
std::vector<std::filesystem::path> files_of_edits(const cli::EditFlags& edits);

/// Throws `Error` if one of `outputs` is one of `models`, a file of its weights, or one of `others`.
void require_no_input(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& models, std::vector<std::filesystem::path> others);

}  // namespace opennpu
