#pragma once

#include <cstdint>
#include <openvino/core/type/element_type.hpp>
#include <string_view>

namespace opennpu {

/// An element type that can cross the boundary of a graph.
struct ElementType {
    ov::element::Type_t type;
    /// Its precision code in the graph extension.
    std::uint32_t code;
    /// Its name in build flags.
    std::string_view flag;
};

/// Drivers have long described a boolean as a byte.
inline bool is_same_to_driver(ov::element::Type one, ov::element::Type other) {
    const auto is_byte = [](ov::element::Type type) { return type == ov::element::u8 || type == ov::element::boolean; };
    return one == other || (is_byte(one) && is_byte(other));
}

/// Each is null if the NPU has no such type.
const ElementType* find_element_type(ov::element::Type type);
const ElementType* find_element_type(std::uint32_t code);
/// By OpenVINO's name or by the flag, in any letter case.
const ElementType* find_element_type(std::string_view name);

}  // namespace opennpu
