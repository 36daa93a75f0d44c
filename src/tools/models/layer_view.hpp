#pragma once

#include <openvino/core/model.hpp>

#include "tools/accuracy/layers.hpp"
#include "tools/user_files/config_file.hpp"
#include "tools/user_files/samples.hpp"

namespace opennpu {

/// Reads the first few of the samples. A layer's figures change little from one to the next, and each costs two slow
/// inferences. Throws `Error`.
std::vector<ov::TensorVector> samples_for_layers(const std::vector<std::filesystem::path>& samples,
                                                 const std::vector<ov::Output<const ov::Node>>& inputs,
                                                 const cli::PictureFlags& pictures);

/// Measures each layer of the model, as it is repaired for `platform`, on the samples. It also asks Intel's compiler,
/// if that is installed, for its plan. It changes the working folder meanwhile, so no other thread may use a relative
/// path. Throws if the model cannot be computed.
LayerView view_layers(const ov::Model& given, const std::vector<ov::TensorVector>& samples, const ConfigFile& config,
                      const std::string& platform);

}  // namespace opennpu
