#pragma once

#include <array>
#include <openvino/core/node.hpp>
#include <unordered_map>

namespace opennpu {

/// Finds a compiled model's ports, at a cost that does not grow with their number. Immutable, so thread-safe.
class PortIndex {
public:
    using PortRef = ov::Output<const ov::Node>;

    PortIndex(const std::vector<PortRef>& inputs, const std::vector<PortRef>& outputs);

    /// The port's position among the inputs, then the outputs. A port of the original model, or of a plugin such as
    /// AUTO, is matched by its names. Throws `Error` if there is no such port.
    std::size_t position_of(const PortRef& port) const;

private:
    std::unordered_map<const ov::Node*, std::size_t> by_node_;
    /// One map for the inputs and one for the outputs, since an input and an output may share a name. A port is entered
    /// under each of its tensor names, and under all its names joined by null characters.
    std::array<std::unordered_map<std::string, std::size_t>, 2> by_name_;
};

}  // namespace opennpu
