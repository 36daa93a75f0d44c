#include "compat/limits/format_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

constexpr const char* kNotRecordable = "The model cannot be compiled, since no blob could record it.";

/// A graph has an argument on each side for each state, and one for the shape of each dynamic port.
void require_few_ports(const std::vector<Port>& ports, std::size_t states, std::string_view side) {
    const auto shapes = static_cast<std::size_t>(std::ranges::count_if(ports, is_dynamic));
    if (ports.size() + states + shapes <= kMostPorts) {
        return;
    }
    const std::string others =
        states + shapes != 0 ? fmt::format(", to which states add {} and dynamic shapes {}", states, shapes) : "";
    throw Error(kNotRecordable,
                fmt::format("it has {} {}{}, and the format holds {}.", ports.size(), side, others, kMostPorts),
                fmt::format("join some of the {} into one tensor.", side));
}

/// The bytes that a blob spends on these ports. Throws `Error` for a port that passes a limit by itself.
std::size_t recorded_size(const std::vector<Port>& ports, const std::vector<std::string>& layouts) {
    ByteWriter none;
    ModelSummary().describe(FieldCodec(none));
    std::size_t size = 0;
    for (std::size_t index = 0; index < ports.size(); ++index) {
        ByteWriter writer;
        try {
            ModelSummary{.inputs = {ports[index]}}.describe(FieldCodec(writer));
            writer.count<std::uint16_t>(layouts.at(index).size(), UINT16_MAX, "length of the layout");
        } catch (const Error& error) {
            throw Error(kNotRecordable, fmt::format("for the port {}, {}", quote(ports[index].label()), error.detail()),
                        "reduce that number.");
        }
        size += writer.data().size() - none.data().size() + layouts[index].size();
    }
    return size;
}

}  // namespace

void require_recordable(const Metadata& metadata, const Provenance& provenance, std::size_t states) {
    const ModelSummary& model = provenance.model;
    require_few_ports(model.inputs, states, "inputs");
    require_few_ports(model.outputs, states, "outputs");
    try {
        Container{.metadata = metadata, .provenance = provenance}.trailer();
    } catch (const Error& error) {
        const std::size_t size =
            recorded_size(model.inputs, metadata.input_layouts) + recorded_size(model.outputs, metadata.output_layouts);
        if (size > kLongestTrailer / 2) {
            throw Error(kNotRecordable,
                        fmt::format("the names of its ports take {}, and the format holds {} for all its metadata.",
                                    human_size(size), human_size(kLongestTrailer)),
                        "give the inputs and outputs shorter names.");
        }
        throw error.behind(kNotRecordable);
    }
}

}  // namespace opennpu
