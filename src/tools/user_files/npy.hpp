// NumPy's file format for one array.
#pragma once

#include <filesystem>
#include <openvino/runtime/tensor.hpp>
#include <ostream>

namespace opennpu {

/// Throws `Error`.
ov::Tensor read_npy(const std::filesystem::path& path);

/// A type that NumPy lacks is written as f32.
void write_npy(std::ostream& out, const ov::Tensor& tensor);

}  // namespace opennpu
