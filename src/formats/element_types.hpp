#pragma once

#include <cstdint>
#include <string_view>

namespace opennpu {

/// An element type that can cross the boundary of a graph.
struct ElementType {
    /// As OpenVINO spells it.
    std::string_view name;
    std::uint32_t bits;
    /// Its precision code in the graph extension.
    std::uint32_t code;
    /// Its name in build flags.
    std::string_view flag;
};

/// Each is null if the NPU has no such type.
const ElementType* find_element_type(std::uint32_t code);
/// By its name or its flag, in any letter case.
const ElementType* find_element_type(std::string_view name);

}  // namespace opennpu
