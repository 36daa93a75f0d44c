// The inputs and outputs of a model or a graph, without any type of OpenVINO's.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/field_codec.hpp"
#include "formats/element_types.hpp"

namespace opennpu {

inline constexpr std::size_t kMostPorts = 65536;

struct Dimension {
    static constexpr std::int64_t kUnbounded = -1;
    std::int64_t least = 0;
    std::int64_t most = kUnbounded;

    bool is_static() const { return least == most; }
    bool operator==(const Dimension&) const = default;
};

/// An input or an output, of a model or of a graph.
struct Port {
    /// The name of the input itself, or of the node that produces the output. In a graph, a prefix may mark the port as
    /// a state or a shape.
    std::string name;
    /// The name of the Parameter or the Result.
    std::string node_name;
    std::vector<std::string> tensor_names;
    /// As OpenVINO spells it: "f32".
    std::string type;
    std::vector<Dimension> shape;

    /// The shape as OpenVINO prints it, such as "[1,1..128,?]".
    std::string shape_text() const;
    /// The name that a user knows it by.
    const std::string& label() const { return tensor_names.empty() ? name : tensor_names.front(); }
    /// Throws `Error` if `type` is none of the NPU's.
    const ElementType& element() const;
    bool operator==(const Port&) const = default;
};

/// Reads or writes all fields of each port. Throws `Error`.
void describe_port_list(FieldCodec fields, std::vector<Port>& ports);

bool is_dynamic(const Port& port);
/// `port`, with the bounds of `bounded` where it has none. Unchanged if their ranks differ.
Port with_bounds_of(Port port, const Port& bounded);
/// The size of the port's largest value. Throws `Error` if it is unbounded or absurd.
std::size_t largest_byte_size(const Port& port);

using OptionTexts = std::map<std::string, std::string, std::less<>>;

/// The value of an option. Empty if it is not set.
inline std::string_view option_text(const OptionTexts& options, std::string_view key) {
    const auto found = options.find(key);
    return found != options.end() ? found->second : std::string_view();
}

/// What a compiled model records of its origin, in our block and in a virtual payload alike.
struct ModelSummary {
    std::string name;
    /// The options that the compiler was given.
    OptionTexts options;
    std::vector<Port> inputs;
    std::vector<Port> outputs;

    bool has_option(std::string_view key, std::string_view value) const {
        return options.contains(key) && option_text(options, key) == value;
    }

    /// Reads or writes all fields. Throws `Error`.
    void describe(FieldCodec fields);
    bool operator==(const ModelSummary&) const = default;
};

}  // namespace opennpu
