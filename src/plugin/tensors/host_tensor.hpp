#pragma once

#include <openvino/runtime/tensor.hpp>

#include "level_zero/wrappers/context.hpp"

namespace opennpu {

/// An ordinary tensor in driver memory. It holds the context, and can grow.
ov::Tensor host_tensor(std::shared_ptr<Context> context, ov::element::Type type, const ov::Shape& shape,
                       DeviceAccess access);

/// Throws `Error` for a type that no NPU takes, or a size that cannot be counted.
std::size_t tensor_byte_size(ov::element::Type type, const ov::Shape& shape);

}  // namespace opennpu
