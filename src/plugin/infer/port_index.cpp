#include "plugin/infer/port_index.hpp"

#include <fmt/core.h>

#include <openvino/op/parameter.hpp>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "openvino/model/ports.hpp"

namespace opennpu {
namespace {

std::size_t side_of(const PortIndex::PortRef& port) {
    return ov::is_type<ov::op::v0::Parameter>(port.get_node()) ? 0 : 1;
}

std::string all_names_of(const PortIndex::PortRef& port) {
    const std::set<std::string_view> names(port.get_names().begin(), port.get_names().end());
    return port.get_node()->get_friendly_name() + '\0' + join(names, std::string(1, '\0'));
}

}  // namespace

PortIndex::PortIndex(const std::vector<PortRef>& inputs, const std::vector<PortRef>& outputs) {
    std::size_t position = 0;
    for (const auto* ports : {&inputs, &outputs}) {
        for (const PortRef& port : *ports) {
            by_node_.emplace(port.get_node(), position);
            by_name_.at(side_of(port)).emplace(all_names_of(port), position);
            for (const std::string& name : port.get_names()) {
                by_name_.at(side_of(port)).emplace(name, position);
            }
            ++position;
        }
    }
}

std::size_t PortIndex::position_of(const PortRef& port) const {
    if (const auto own = by_node_.find(port.get_node()); own != by_node_.end()) {
        return own->second;
    }
    const auto& namesakes = by_name_.at(side_of(port));
    if (const auto twin = namesakes.find(all_names_of(port)); twin != namesakes.end()) {
        return twin->second;
    }
    for (const std::string& name : port.get_names()) {
        if (const auto namesake = namesakes.find(name); namesake != namesakes.end()) {
            return namesake->second;
        }
    }
    throw Error(fmt::format("The model has no port {}.", quote(describe_port(port).label())), {},
                "take ports from the compiled model.");
}

}  // namespace opennpu
