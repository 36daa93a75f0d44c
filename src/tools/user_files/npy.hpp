// Reads and writes tensors as NumPy's .npy files.
#pragma once

#include <openvino/runtime/tensor.hpp>
#include <ostream>

#include "base/bytes.hpp"

namespace opennpu {

/// Takes numbers in either byte order, and in C or Fortran order. For any other file it throws `Error` with only the
/// reason. It allocates no more than the file holds.
ov::Tensor parse_npy(Bytes file);

/// A type that NumPy lacks is written as f32.
void write_npy(std::ostream& out, const ov::Tensor& tensor);

}  // namespace opennpu
