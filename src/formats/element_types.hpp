// The element types of an NPU's ports. The codes are those of ze_graph_ext.h in intel/level-zero-npu-extensions.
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

/// Finds a type by its code. Null if the NPU has no such type.
const ElementType* find_element_type(std::uint32_t code);
/// Finds a type by its name or its flag, in any letter case. Null if the NPU has no such type.
const ElementType* find_element_type(std::string_view name);

}  // namespace opennpu
