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
std::uint64_t checksum_of_weights(const WeightChecksums& checksums);

/// Gives that many bytes of the weight at an offset, or throws `Error`.
using FindWeight = std::function<Source(std::uint64_t offset, std::uint64_t size)>;

/// The init graphs of one model, with the memory that they read and write. Throws `Error` if they do not fit the main
/// graph.
class InitGraphs {
public:
    /// Copies the weights for the device, so nothing that `find` gives has to last. Throws `Error`.
    InitGraphs(const Artifact& model, const FindWeight& find);

    /// The `checksum_of_weights` of the weights that were copied.
    std::uint64_t checksum() const { return checksum_; }

    /// Runs the init graphs that have not yet run, and blocks until they finish. For one thread at a time.
    void run(const std::shared_ptr<Queue>& queue);
    /// After `run`, fills in the main graph's hidden inputs. Every request shares that memory.
    void bind(std::vector<Binding>& bindings) const;

private:
    struct Init {
        std::shared_ptr<Graph> graph;
        std::vector<void*> addresses;
        /// `originals` is held until the graph has run, and `results` from then on.
        Memory::Held originals;
        Memory::Held results;
    };

    struct HiddenInput {
        std::uint32_t argument;
        std::size_t init;
        std::uint32_t output;
    };

    void connect(const GraphArguments& main);

    std::vector<Init> inits_;
    std::vector<HiddenInput> hidden_;
    std::uint64_t checksum_ = 0;
};

}  // namespace opennpu
