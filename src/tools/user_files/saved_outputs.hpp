// The files that `run --save` writes.
#pragma once

#include <filesystem>
#include <openvino/runtime/tensor.hpp>

namespace opennpu {

/// A file of its own in `folder` for each name, whatever characters the names have.
std::vector<std::filesystem::path> files_for_outputs(const std::filesystem::path& folder,
                                                     const std::vector<std::string>& names);

/// Makes their folder, and writes all of them or none. Throws `Error`.
void save_outputs(const std::vector<std::filesystem::path>& files, const ov::TensorVector& outputs);

}  // namespace opennpu
