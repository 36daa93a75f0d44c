#include "formats/port.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

constexpr std::size_t kHighestRank = 64;
constexpr std::size_t kLongestList = 65536;

void describe_port(FieldCodec fields, Port& port) {
    fields.text(port.name, "name of a port");
    fields.text(port.node_name, "name of a node");
    fields.list(port.tensor_names, kLongestList, "number of tensor names",
                [&](std::string& name) { fields.text(name, "name of a tensor"); });
    fields.text(port.type, "element type");
    fields.list(port.shape, kHighestRank, "rank", [&](Dimension& size) {
        fields.number<std::int64_t>(size.least, "dimension");
        fields.number<std::int64_t>(size.most, "dimension");
        if (size.least < 0 || (size.most < size.least && size.most != Dimension::kUnbounded)) {
            fields.refuse_if_reading(fmt::format("a dimension runs from {} to {}.", size.least, size.most));
        }
    });
}

}  // namespace

std::string Port::shape_text() const {
    std::vector<std::string> sizes;
    for (const Dimension& size : shape) {
        if (size.most == Dimension::kUnbounded) {
            sizes.push_back(size.least == 0 ? "?" : fmt::format("{}..", size.least));
        } else {
            sizes.push_back(size.is_static() ? std::to_string(size.most)
                                             : fmt::format("{}..{}", size.least, size.most));
        }
    }
    return fmt::format("[{}]", join(sizes, ","));
}

const ElementType& Port::element() const {
    const ElementType* row = find_element_type(type);
    if (row == nullptr) {
        throw Error(fmt::format("The port {} was refused.", quote(label())),
                    fmt::format("an NPU takes no elements of type {}.", quote(type)),
                    "convert it to a numeric type, for example with PrePostProcessor.");
    }
    return *row;
}

bool is_dynamic(const Port& port) {
    return std::any_of(port.shape.begin(), port.shape.end(), [](const Dimension& size) { return !size.is_static(); });
}

Port with_bounds_of(Port port, const Port& bounded) {
    for (std::size_t axis = 0; port.shape.size() == bounded.shape.size() && axis < port.shape.size(); ++axis) {
        if (Dimension& size = port.shape[axis]; size.most == Dimension::kUnbounded) {
            size = {std::min(size.least, bounded.shape[axis].most), bounded.shape[axis].most};
        }
    }
    return port;
}

std::size_t largest_byte_size(const Port& port) {
    constexpr std::uint64_t kLargestTensor = std::uint64_t{1} << 40U;
    std::uint64_t bits = port.element().bits;
    for (const Dimension& size : port.shape) {
        if (size.most < 0 || __builtin_mul_overflow(bits, size.most, &bits) || bits / 8 > kLargestTensor) {
            throw Error(
                fmt::format("The port {} was refused.", quote(port.label())),
                fmt::format("its shape {} passes the limit of {}.", port.shape_text(), human_size(kLargestTensor)),
                "give it a smaller bound.");
        }
    }
    return (bits + 7) / 8;
}

void describe_port_list(FieldCodec fields, std::vector<Port>& ports) {
    fields.list(ports, kMostPorts, "number of ports", [&](Port& port) { describe_port(fields, port); });
}

void ModelSummary::describe(FieldCodec fields) {
    fields.text(name, "model's name");
    fields.text_map(options, kLongestList, "number of options", "key of an option", "value of an option");
    describe_port_list(fields, inputs);
    describe_port_list(fields, outputs);
}

}  // namespace opennpu
