#include "core/graph/arguments.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace opennpu {
namespace {

[[noreturn]] void refuse_argument(const std::string& name, const char* why) {
    throw Error("The graph cannot be run.", fmt::format("its argument {} {}.", quote(name), why),
                "compile the model again.");
}

/// The model's own shape where the driver knows it: it may be dynamic, or have more dimensions than the device's.
std::vector<Dimension> shape_of(const ze::ArgumentProperties& device, const ze::ArgumentMetadata* model) {
    const std::size_t device_rank = std::min<std::size_t>(device.rank, ze::kMostDeviceDimensions);
    const bool use_model = model != nullptr && model->rank >= device_rank && model->rank <= ze::kMostModelDimensions;
    const std::size_t rank = use_model ? model->rank : device_rank;
    std::vector<Dimension> shape;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const std::int64_t bound = axis + device_rank >= rank ? device.dimensions.at(axis + device_rank - rank) : 0;
        const auto size = use_model ? static_cast<std::int64_t>(model->shape.at(axis)) : bound;
        const bool dynamic = use_model && model->shape.at(axis) == ze::kDynamicDimension;
        shape.push_back(dynamic ? Dimension{std::min<std::int64_t>(1, bound), bound} : Dimension{size, size});
    }
    return shape;
}

Port read_port(const Device& device, ze::Graph* graph, std::uint32_t index, ze::ArgumentProperties& properties) {
    check(device.graph().get_argument_properties(graph, index, &properties), "describe an argument");
    Port port{.name = from_field(properties.name), .node_name = from_field(properties.node_name)};
    const ElementType* type = find_element_type(properties.precision);
    if (type == nullptr) {
        refuse_argument(port.name, "has an element type that is not known");
    }
    port.type = type->name;
    for (std::size_t name = 0; name < std::min<std::size_t>(properties.tensor_name_count, ze::kMostTensorNames);
         ++name) {
        port.tensor_names.push_back(from_field(properties.tensor_names.at(name)));
    }
    // Only the model's own ports have metadata.
    ze::ArgumentMetadata metadata;
    const bool has_metadata = device.has_graph(6) && !port.name.starts_with("vpux_") &&
                              device.graph().get_argument_metadata(graph, index, &metadata) == ze::Result::Success;
    port.shape = shape_of(properties, has_metadata ? &metadata : nullptr);
    return port;
}

/// Whether `argument` is `prefix` and `name`, allowing for the length at which the driver cuts names.
bool is_named_after(std::string_view argument, std::string_view prefix, std::string_view name) {
    argument.remove_prefix(prefix.size());
    return argument == name || (prefix.size() + argument.size() + 1 == sizeof(ze::Name) &&
                                argument.substr(0, name.size()) == name.substr(0, argument.size()));
}

void attach_shape(std::vector<DataArgument>& ports, const DataArgument& shape, bool knows_dynamic_ports) {
    for (DataArgument& data : ports) {
        if (!data.shape_index && (is_dynamic(data.port) || !knows_dynamic_ports) &&
            is_named_after(shape.port.name, ze::kShapePrefix, data.port.name)) {
            data.shape_index = shape.index;
            return;
        }
    }
    refuse_argument(shape.port.name, "is the shape of no port");
}

std::vector<StateArgument> pair_states(const std::vector<DataArgument>& reads, std::vector<DataArgument> writes) {
    std::vector<StateArgument> states;
    for (const DataArgument& read : reads) {
        const auto write = std::find_if(writes.begin(), writes.end(), [&](const DataArgument& candidate) {
            return is_named_after(read.port.name, ze::kStateInputPrefix,
                                  candidate.port.name.substr(ze::kStateOutputPrefix.size()));
        });
        if (write == writes.end() || largest_byte_size(write->port) != largest_byte_size(read.port)) {
            refuse_argument(read.port.name, "reads a state that nothing of its size writes");
        }
        states.push_back({read.port, read.index, write->index});
        states.back().port.name.erase(0, ze::kStateInputPrefix.size());
        writes.erase(write);
    }
    if (!writes.empty()) {
        refuse_argument(writes[0].port.name, "writes a state that nothing reads");
    }
    return states;
}

}  // namespace

GraphArguments GraphArguments::of(const Device& device, ze::Graph* graph) {
    ze::GraphProperties graph_properties;
    check(device.graph().get_properties(graph, &graph_properties), "describe a graph");
    GraphArguments all{.count = graph_properties.arguments};
    std::vector<DataArgument> reads;
    std::vector<DataArgument> writes;
    std::vector<std::pair<DataArgument, std::vector<DataArgument>*>> shapes;
    for (std::uint32_t index = 0; index < all.count; ++index) {
        ze::ArgumentProperties properties;
        DataArgument argument{read_port(device, graph, index, properties), index};
        const std::string& name = argument.port.name;
        const bool is_input = properties.direction == ze::Direction::Input;
        auto& side = is_input ? all.inputs : all.outputs;
        if (name.starts_with(ze::kOriginalWeightsPrefix) || name.starts_with(ze::kTransformedWeightsPrefix)) {
            refuse_argument(name, "belongs to a weightless blob, which OpenNPU does not support");
        } else if (name.starts_with(is_input ? ze::kStateInputPrefix : ze::kStateOutputPrefix)) {
            (is_input ? reads : writes).push_back(std::move(argument));
        } else if (name.starts_with(ze::kShapePrefix)) {
            shapes.emplace_back(std::move(argument), &side);
        } else {
            side.push_back(std::move(argument));
        }
    }
    for (const auto& [shape, side] : shapes) {
        attach_shape(*side, shape, device.has_graph(6));
    }
    all.states = pair_states(reads, std::move(writes));
    return all;
}

}  // namespace opennpu
