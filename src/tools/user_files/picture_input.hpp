// Turns a picture into the tensor of an input.
#pragma once

#include <openvino/core/node_output.hpp>
#include <openvino/runtime/tensor.hpp>

#include "tools/terminal/commands.hpp"

namespace opennpu {

struct PictureInput {
    ov::Tensor tensor;
    /// What was done to the picture, such as "RGB, NCHW, stretched from 640x480".
    std::string treatment;
};

/// Throws `Error` with only a reason and a hint if the port takes no picture, or if its layout or the scale of its
/// values is not known.
PictureInput picture_for(const ov::Output<const ov::Node>& port, Bytes file, const cli::PictureFlags& flags);

}  // namespace opennpu
