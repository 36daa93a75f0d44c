#pragma once

#include <openvino/core/model.hpp>

#include "tools/accuracy/layers.hpp"
#include "tools/user_files/config_file.hpp"

namespace opennpu {

/// A layer's figures change little from one sample to the next, and each costs two slow inferences.
inline constexpr std::size_t kMostSamplesForLayers = 4;

/// Measures each layer of the model, as it is repaired for `platform`, on the samples. It also asks Intel's compiler,
/// if that is installed, for its plan. It changes the working folder meanwhile, so no other thread may use a relative
/// path. Throws if the model cannot be computed.
LayerView view_layers(const ov::Model& given, const std::vector<ov::TensorVector>& samples, const ConfigFile& config,
                      const std::string& platform);

}  // namespace opennpu
