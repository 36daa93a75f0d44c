// Reads the files that the user gives for a model's inputs: .npy, .npz, PNG and JPEG, told apart by their contents.
#pragma once

#include <map>
#include <openvino/core/node_output.hpp>
#include <openvino/runtime/tensor.hpp>

#include "tools/models/model_editing.hpp"

namespace opennpu {

struct GivenInputs {
    /// By the input's index. Each has its input's type, and a shape that the input allows.
    std::map<std::size_t, ov::Tensor> tensors;
    /// What the user should know of how the files were taken.
    std::vector<std::string> notes;
};

/// A tensor for each input: the given one, or else values that follow from the seed.
ov::TensorVector with_seeded_inputs(const GivenInputs& given, const std::vector<ov::Output<const ov::Node>>& ports,
                                    std::uint64_t seed);

struct NamedArray {
    std::string name;
    std::optional<std::size_t> port;
};
/// Finds which of a number of `ports` a member of an .npz is meant for, by its name or else by its position.
NamedArray port_of_array(const std::string& member, const PortFinder& finder, std::size_t ports);

/// The file of an item of --input, which is "FILE" or "NAME=FILE".
std::filesystem::path file_of_input(const std::string& item);

/// "NAME=FILE" serves the input of that name, and "FILE" the next one that has no value. An .npz without a name serves
/// each input that it has an array for. Throws `Error`.
GivenInputs read_inputs(const std::vector<std::string>& items, const std::vector<ov::Output<const ov::Node>>& ports,
                        const cli::PictureFlags& pictures);

}  // namespace opennpu
