#pragma once

#include <filesystem>
#include <vector>

namespace opennpu {

/// Throws `Error` if one of `outputs` is the model, a file of its weights or the config file.
void require_no_input(const std::vector<std::filesystem::path>& outputs, const std::filesystem::path& model,
                      const std::filesystem::path& config);

}  // namespace opennpu
