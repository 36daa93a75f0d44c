// No package ships this class's header, but libopenvino exports it.
#pragma once

#include <openvino/core/runtime_attribute.hpp>
#include <openvino/core/type/element_type.hpp>

#pragma GCC visibility push(default)
namespace ov {

/// A reader of models gives it to each constant that lies in a file.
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
