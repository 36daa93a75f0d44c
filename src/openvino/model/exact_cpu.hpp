#pragma once

#include <openvino/runtime/properties.hpp>

namespace opennpu {

/// Properties that make OpenVINO's CPU plugin compute in f32, so that results do not depend on the processor. By
/// default it uses bf16 where it can, and 8-bit integers for quantized models and for products with compressed weights.
inline ov::AnyMap exact_cpu_properties() {
    return {ov::hint::inference_precision(ov::element::f32),
            ov::hint::dynamic_quantization_group_size(0),
            {"LP_TRANSFORMS_MODE", false}};
}

}  // namespace opennpu
