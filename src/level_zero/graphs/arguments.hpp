#pragma once

#include "formats/port.hpp"
#include "level_zero/wrappers/device.hpp"

namespace opennpu {

/// One of the model's inputs or outputs, as the graph takes it.
struct DataArgument {
    Port port;
    std::uint32_t index = 0;
    /// The argument that carries its shape, if that is dynamic.
    std::optional<std::uint32_t> shape_index;
};

/// A graph reads a state from one argument and writes it to another.
struct StateArgument {
    Port port;
    std::uint32_t input_index = 0;
    std::uint32_t output_index = 0;
};

struct GraphArguments {
    std::vector<DataArgument> inputs;
    std::vector<DataArgument> outputs;
    std::vector<StateArgument> states;
    /// Of a weightless blob: what an init graph reads and makes, and what the main graph takes from those.
    std::vector<DataArgument> weights_in;
    std::vector<DataArgument> weights_out;
    std::uint32_t count = 0;

    /// Asks the driver. Throws `Error` for a graph that we cannot run.
    static GraphArguments of(const Device& device, ze::GraphHandle* graph);
};

}  // namespace opennpu
