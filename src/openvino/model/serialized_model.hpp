// The buffer in which a model reaches a compiler: its IR, with a copy of the weights.
#pragma once

#include <openvino/core/model.hpp>

#include "base/bytes.hpp"
#include "base/version.hpp"

namespace opennpu {

/// `compiler` is the version of the compiler that will read it.
SharedBytes serialize_model(const std::shared_ptr<ov::Model>& model, Version compiler);

}  // namespace opennpu
