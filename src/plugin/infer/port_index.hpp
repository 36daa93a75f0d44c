#pragma once

#include <array>
#include <openvino/core/node.hpp>
#include <unordered_map>

namespace opennpu {

/// Finds a compiled model's ports, at a cost that does not grow with their number. Immutable.
class PortIndex {
public:
    using PortRef = ov::Output<const ov::Node>;

    PortIndex(const std::vector<PortRef>& inputs, const std::vector<PortRef>& outputs);

    /// Inputs first. The port may be the original model's, or that of a plugin such as AUTO. Throws `Error`.
    std::size_t position_of(const PortRef& port) const;

private:
    std::unordered_map<const ov::Node*, std::size_t> by_node_;
    /// Of the inputs, and of the outputs.
    std::array<std::unordered_map<std::string, std::size_t>, 2> by_all_names_;
    std::array<std::unordered_map<std::string, std::size_t>, 2> by_tensor_name_;
};

}  // namespace opennpu
