#include "level_zero/graphs/init_graphs.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "formats/payload.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {
namespace {

std::optional<std::uint64_t> offset_named(std::string_view argument) {
    return argument.starts_with(ze::kOriginalWeightsPrefix)
               ? parse_integer<std::uint64_t>(argument.substr(ze::kOriginalWeightsPrefix.size()))
               : std::nullopt;
}

[[noreturn]] void refuse_graphs(const std::string& why) {
    throw unusable_blob(Error("The graphs of this weightless blob do not fit together.", why,
                              "compile the model again, and export it with metadata."));
}

/// Makes one allocation for all the arguments, and binds each to its part.
Memory::Held allocate_for(const std::vector<DataArgument>& arguments, Context& context, DeviceAccess access,
                          std::vector<Binding>& bindings) {
    const auto room = [](const DataArgument& argument) { return round_up(largest_byte_size(argument.port), 64); };
    std::size_t size = 0;
    for (const DataArgument& argument : arguments) {
        size += room(argument);
    }
    Memory::Held memory = context.memory().allocate_shared(size, access);
    std::uint8_t* next = memory.get();
    for (const DataArgument& argument : arguments) {
        bindings[argument.index].address = std::exchange(next, next + room(argument));
    }
    return memory;
}

}  // namespace

std::vector<std::uint64_t> original_offsets(const Artifact& graph) {
    std::vector<Port> inputs;
    if (graph.graph) {
        for (const DataArgument& argument : graph.graph->arguments().weights_in) {
            inputs.push_back(argument.port);
        }
    } else {
        inputs = inputs_of_payload(Source(graph.payload.bytes));
    }
    std::vector<std::uint64_t> offsets;
    for (const Port& input : inputs) {
        if (const auto offset = offset_named(input.name)) {
            offsets.push_back(*offset);
        }
    }
    return offsets;
}

std::uint64_t checksum_of_weights(const WeightChecksums& checksums) {
    ByteWriter all;
    for (const auto& [offset, sum] : checksums) {
        all.number<std::uint64_t>(offset);
        all.number<std::uint64_t>(sum);
    }
    return checksums.empty() ? 0 : checksum(as_bytes(all.data()));
}

InitGraphs::InitGraphs(Artifact& model, const FindWeight& find) {
    for (Artifact& init : model.inits) {
        const SharedBytes payload = init.binary();
        init.payload = payload.owner ? payload : PageBuffer::padded_copy(payload.bytes);
        const std::size_t arguments = init.graph->arguments().count;
        inits_.push_back({std::move(init.graph), std::vector<Binding>(arguments)});
    }
    connect(model.graph->arguments());
    WeightChecksums checksums;
    for (Init& init : inits_) {
        const std::vector<DataArgument>& inputs = init.graph->arguments().weights_in;
        // The weights are found before memory is allocated, so that a short file is not reported as a lack of memory.
        std::vector<Source> weights;
        weights.reserve(inputs.size());
        for (const DataArgument& input : inputs) {
            weights.push_back(find(offset_named(input.port.name).value(), largest_byte_size(input.port)));
        }
        init.originals = allocate_for(inputs, *init.graph->context(), DeviceAccess::Reads, init.bindings);
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            const MutableBytes copy(init.bindings[inputs[index].index].address, weights[index].size());
            checksums[offset_named(inputs[index].port.name).value()] =
                weights[index].copy_with_checksum(copy, /*is_slow_to_read=*/true);
        }
    }
    checksum_ = checksum_of_weights(checksums);
}

void InitGraphs::connect(const GraphArguments& main) {
    std::map<std::string_view, std::pair<const Binding*, const DataArgument*>> made;
    for (std::size_t index = 0; index < inits_.size(); ++index) {
        const GraphArguments& init = inits_[index].graph->arguments();
        const auto is_original = [](const DataArgument& input) { return offset_named(input.port.name).has_value(); };
        if (init.weights_in.size() + init.weights_out.size() != init.count ||
            !std::all_of(init.weights_in.begin(), init.weights_in.end(), is_original)) {
            refuse_graphs(fmt::format("init graph {} has an argument that is no weight.", index));
        }
        for (const DataArgument& output : init.weights_out) {
            made[output.port.name] = {&inits_[index].bindings[output.index], &output};
        }
    }
    for (const DataArgument& input : main.weights_in) {
        const auto found = made.find(input.port.name);
        if (found == made.end() || largest_byte_size(found->second.second->port) < largest_byte_size(input.port)) {
            refuse_graphs(fmt::format("no init graph makes {}.", quote(input.port.name)));
        }
        hidden_[input.index] = found->second.first;
    }
    if (!main.weights_out.empty()) {
        refuse_graphs("its main graph is an init graph.");
    }
}

void InitGraphs::run(const std::shared_ptr<Queue>& queue, std::vector<Binding>& main) {
    for (Init& init : inits_) {
        if (!init.originals) {
            continue;
        }
        Graph& graph = *init.graph;
        graph.initialize(queue);
        init.results =
            allocate_for(graph.arguments().weights_out, *graph.context(), DeviceAccess::Writes, init.bindings);
        {
            const auto query = graph.lend_query_if_measured();
            Job job(queue);
            graph.append_inference(job.list(), init.bindings, query.get());
            job.close();
            job.submit();
            job.wait(std::nullopt);
        }
        init.originals.reset();
        init.graph.reset();
    }
    for (const auto& [argument, result] : hidden_) {
        main[argument] = *result;
    }
}

}  // namespace opennpu
