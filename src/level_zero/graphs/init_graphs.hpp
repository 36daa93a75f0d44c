// A weightless blob has init graphs. They turn the model's own weights into what its main graph takes as hidden inputs.
#pragma once

#include <functional>

#include "formats/source.hpp"
#include "level_zero/graphs/parser.hpp"

namespace opennpu {

/// The offsets, in the model's weights file, of the weights that a graph reads. Empty unless it is an init graph.
std::vector<std::uint64_t> original_offsets(const Artifact& graph);

/// The checksum of each original weight, by its offset.
using WeightChecksums = std::map<std::uint64_t, std::uint64_t>;
/// One checksum for them all, which blobs store. 0 if there are none.
std::uint64_t checksum_of_weights(const WeightChecksums& checksums);

/// Gives that many bytes of the weight at an offset, or throws `Error`.
using FindWeight = std::function<Source(std::uint64_t offset, std::uint64_t size)>;

/// The init graphs of one model, with the memory that they read and write. Throws `Error` if they do not fit the main
/// graph.
class InitGraphs {
public:
    /// Copies the weights for the device, so nothing that `find` gives has to last. It takes the init graphs out of
    /// `model`, and leaves their payloads there for an export. Throws `Error`.
    InitGraphs(Artifact& model, const FindWeight& find);

    /// The `checksum_of_weights` of the weights that were copied.
    std::uint64_t checksum() const { return checksum_; }

    /// Runs the init graphs that have not yet run, blocks until they finish, and binds their results to the hidden
    /// inputs in `main`, which has an entry for each argument of the main graph. For one thread at a time.
    void run(const std::shared_ptr<Queue>& queue, std::vector<Binding>& main);

private:
    struct Init {
        /// Destroyed once it has run, which alone frees its scratch memory: eviction does nothing in Intel's Linux
        /// driver.
        std::shared_ptr<Graph> graph;
        std::vector<Binding> bindings;
        /// `originals` is held until the graph has run, and `results` from then on.
        Memory::Held originals;
        Memory::Held results;
    };

    void connect(const GraphArguments& main);

    std::vector<Init> inits_;
    /// For each hidden input of the main graph, by its index, the output of an init graph that feeds it.
    std::map<std::uint32_t, const Binding*> hidden_;
    std::uint64_t checksum_ = 0;
};

}  // namespace opennpu
