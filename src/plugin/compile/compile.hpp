#pragma once

#include "plugin/device/compiled_model.hpp"

namespace opennpu {

/// With `keeps_weights` the blob is not weightless, whatever the settings say.
ModelParcel compile(const std::shared_ptr<const ov::Model>& model, const Settings& settings, bool keeps_weights);

/// The friendly names of the operations that the selected compiler supports.
std::vector<std::string> supported_operations(const ov::Model& model, const Settings& settings);

}  // namespace opennpu
