// The files that `run --save` writes.
#pragma once

#include <filesystem>
#include <openvino/runtime/tensor.hpp>

namespace opennpu {

/// Chooses a .npy file in `folder` for each name. No two are the same, and no name can lead out of the folder.
std::vector<std::filesystem::path> files_for_outputs(const std::filesystem::path& folder,
                                                     const std::vector<std::string>& names);

/// Creates the folder, and writes either all of the files or none. Throws `Error`.
void save_outputs(const std::vector<std::filesystem::path>& files, const ov::TensorVector& outputs);

}  // namespace opennpu
