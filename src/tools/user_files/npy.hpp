// Reads and writes tensors as NumPy's .npy files.
#pragma once

#include <filesystem>
#include <openvino/runtime/tensor.hpp>
#include <ostream>

namespace opennpu {

/// Takes little-endian numbers in C order, and throws `Error` for any other file. It allocates no more than the file
/// holds.
ov::Tensor read_npy(const std::filesystem::path& path);

/// A type that NumPy lacks is written as f32.
void write_npy(std::ostream& out, const ov::Tensor& tensor);

}  // namespace opennpu
