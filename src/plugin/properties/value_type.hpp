#pragma once

#include <openvino/core/any.hpp>
#include <string>
#include <string_view>
#include <typeinfo>

namespace opennpu {

/// How values of one type become text and come back. The types themselves are in value_types.hpp.
struct ValueType {
    /// As C++ spells it, and as Python does.
    std::string_view name;
    std::string_view python_name;
    const std::type_info* id;
    /// Null for a type with no text form. `parse` gives an empty `Any` for text that is no value.
    ov::Any (*parse)(std::string_view text) = nullptr;
    std::string (*print)(const ov::Any& value) = nullptr;
    /// "LOW, MEDIUM or HIGH".
    std::string (*valid_values)() = nullptr;
};

/// "A, B or C".
std::string alternatives(std::vector<std::string_view> words);

}  // namespace opennpu
