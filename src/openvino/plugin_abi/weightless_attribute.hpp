// Declares a class that libopenvino exports, but whose header no package ships. The layout must match
// src/core/dev_api/openvino/core/rt_info/weightless_caching_attributes.hpp in OpenVINO's sources.
#pragma once

#include <openvino/core/runtime_attribute.hpp>
#include <openvino/core/type/element_type.hpp>

#pragma GCC visibility push(default)
namespace ov {

/// OpenVINO's readers put this into the `rt_info` of each constant that lies in a file, to say where.
class WeightlessCacheAttribute : public RuntimeAttribute {
public:
    OPENVINO_RTTI("WeightlessCacheAttribute", "0", RuntimeAttribute);

    bool is_copyable() const override;

    std::size_t original_size;
    std::size_t bin_offset;
    element::Type original_dtype;
};

static_assert(sizeof(WeightlessCacheAttribute) == 32);

}  // namespace ov
#pragma GCC visibility pop
