// Reads the files that the user gives for a model's inputs: .npy, .npz, PNG and JPEG, told apart by their contents.
#pragma once

#include <map>
#include <openvino/core/node_output.hpp>
#include <openvino/runtime/tensor.hpp>

#include "tools/terminal/commands.hpp"

namespace opennpu {

struct GivenInputs {
    /// By the input's index. Each has its input's type, and a shape that the input allows.
    std::map<std::size_t, ov::Tensor> tensors;
    /// What the user should know of how the files were taken.
    std::vector<std::string> notes;
};

/// The file of an item of --input, which is "FILE" or "NAME=FILE".
std::filesystem::path file_of_input(const std::string& item);

/// "NAME=FILE" serves the input of that name, and "FILE" the next one that has no value. An .npz without a name serves
/// each input that it has an array for. Throws `Error`.
GivenInputs read_inputs(const std::vector<std::string>& items, const std::vector<ov::Output<const ov::Node>>& ports,
                        const cli::PictureFlags& pictures);

}  // namespace opennpu
