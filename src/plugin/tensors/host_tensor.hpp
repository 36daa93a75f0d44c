#pragma once

#include <openvino/runtime/tensor.hpp>

#include "level_zero/wrappers/context.hpp"

namespace opennpu {

/// Makes an ordinary tensor in driver memory, which an inference uses without a copy. The tensor keeps the context
/// alive, and can grow. Throws `DriverError` if there is no memory.
ov::Tensor host_tensor(std::shared_ptr<Context> context, ov::element::Type type, const ov::Shape& shape,
                       DeviceAccess access);

}  // namespace opennpu
