#include "formats/port.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

constexpr std::size_t kHighestRank = 64;
constexpr std::size_t kLongestList = 65536;

// Lists grow as their items arrive, so a count alone allocates nothing.
std::vector<Port> read_ports(ByteReader& reader) {
    std::vector<Port> ports;
    for (auto left = reader.count(kMostPorts, "number of ports"); left > 0; --left) {
        Port& port = ports.emplace_back();
        port.name = reader.text("name of a port");
        port.node_name = reader.text("name of a node");
        for (auto names = reader.count(kLongestList, "number of tensor names"); names > 0; --names) {
            port.tensor_names.push_back(reader.text("name of a tensor"));
        }
        port.type = reader.text("element type");
        for (auto axes = reader.count(kHighestRank, "rank"); axes > 0; --axes) {
            const Dimension size{reader.number<std::int64_t>("dimension"), reader.number<std::int64_t>("dimension")};
            if (size.least < 0 || (size.most < size.least && size.most != Dimension::kUnbounded)) {
                reader.refuse(fmt::format("a dimension runs from {} to {}.", size.least, size.most));
            }
            port.shape.push_back(size);
        }
    }
    return ports;
}

void write_ports(ByteWriter& writer, const std::vector<Port>& ports) {
    writer.count(ports.size(), kMostPorts);
    for (const Port& port : ports) {
        writer.text(port.name);
        writer.text(port.node_name);
        writer.count(port.tensor_names.size(), kLongestList);
        for (const std::string& name : port.tensor_names) {
            writer.text(name);
        }
        writer.text(port.type);
        writer.count(port.shape.size(), kHighestRank);
        for (const Dimension& size : port.shape) {
            writer.number<std::int64_t>(size.least);
            writer.number<std::int64_t>(size.most);
        }
    }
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

ModelSummary ModelSummary::read(ByteReader& reader) {
    ModelSummary summary;
    summary.name = reader.text("model's name");
    for (auto left = reader.count(kLongestList, "number of options"); left > 0; --left) {
        const std::string key = reader.text("key of an option");
        summary.options[key] = reader.text("value of an option");
    }
    summary.inputs = read_ports(reader);
    summary.outputs = read_ports(reader);
    return summary;
}

void ModelSummary::write(ByteWriter& writer) const {
    writer.text(name);
    writer.count(options.size(), kLongestList);
    for (const auto& [key, value] : options) {
        writer.text(key);
        writer.text(value);
    }
    write_ports(writer, inputs);
    write_ports(writer, outputs);
}

}  // namespace opennpu
