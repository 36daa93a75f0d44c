// Reads a sample, and its expected result. Each function throws `Error`.
#pragma once

#include "tools/user_files/given_inputs.hpp"
#include "tools/user_files/sample_files.hpp"

namespace opennpu {

/// A tensor for each of the inputs. A sample that lacks one is refused, since made-up values would pass for its own.
ov::TensorVector read_sample(const std::filesystem::path& file, const std::vector<ov::Output<const ov::Node>>& inputs,
                             const cli::PictureFlags& pictures);

/// The arrays as they were saved, by the index of their output. The file need not have one for each output.
std::map<std::size_t, ov::Tensor> read_expected(const std::filesystem::path& file,
                                                const std::vector<ov::Output<const ov::Node>>& outputs);

}  // namespace opennpu
