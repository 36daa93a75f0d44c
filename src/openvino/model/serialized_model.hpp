// Serializes a model for a compiler: the XML of its IR, then a copy of the weights. `ModelParts::of` reads it back.
// Intel's plugin calls the form ALL_WEIGHTS_COPY, in OpenVINO's
// src/plugins/intel_npu/src/compiler_adapter/src/model_serializer.cpp.
#pragma once

#include <openvino/core/model.hpp>

#include "base/bytes.hpp"
#include "base/version.hpp"

namespace opennpu {

/// `compiler` is the version of the compiler that will read the result, which does not refer to `model`.
SharedBytes serialize_model(const std::shared_ptr<ov::Model>& model, Version compiler);

}  // namespace opennpu
