#pragma once

#include <openvino/runtime/properties.hpp>

namespace opennpu {

/// Has the CPU plugin compute in f32 whatever the processor, so that results do not depend on the machine. By itself it
/// would use bf16 where it can, and 8-bit integers for a quantized model or for what multiplies compressed weights.
inline ov::AnyMap exact_cpu_properties() {
    return {ov::hint::inference_precision(ov::element::f32),
            ov::hint::dynamic_quantization_group_size(0),
            {"LP_TRANSFORMS_MODE", false}};
}

}  // namespace opennpu
