// Finds the files of samples, and of their expected results. Each function throws `Error`.
#pragma once

#include <filesystem>
#include <vector>

namespace opennpu {

/// The .npz, .npy, PNG and JPEG files of a folder, sorted by name. There is at least one. Hidden files do not count.
std::vector<std::filesystem::path> samples_in(const std::filesystem::path& folder);

/// The .npz or .npy file in `folder` that is named as the sample is.
std::filesystem::path expected_file_of(const std::filesystem::path& sample, const std::filesystem::path& folder);

}  // namespace opennpu
