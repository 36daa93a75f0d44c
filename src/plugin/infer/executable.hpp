#pragma once

#include <functional>
#include <openvino/core/partial_shape.hpp>
#include <openvino/core/type/element_type.hpp>

#include "formats/container.hpp"
#include "level_zero/graphs/init_graphs.hpp"
#include "level_zero/graphs/parser.hpp"
#include "os/worker_pool.hpp"
#include "plugin/properties/config.hpp"

namespace opennpu {

/// How one of the model's ports maps to the graph's arguments.
struct PortPlan {
    /// `input "ids"`, for messages.
    std::string label;
    /// A state is both.
    bool is_input = false;
    bool is_output = false;
    ov::element::Type type;
    /// What the application sees.
    ov::PartialShape shape;
    /// The shape of a request's own tensor: the largest, or with a dynamic batch the smallest.
    ov::Shape initial_shape;
    bool is_static = true;
    /// What one run of the graph reads or writes, at most.
    std::size_t item_size = 0;
    std::uint32_t argument = 0;
    /// The graph takes the port's data packed at the start of its buffer, and its shape in this argument.
    std::optional<std::uint32_t> shape_argument;
};

enum class Profiling { Off, Layers, Inferences };

/// What the requests of one compiled model share. Thread-safe.
class Executable {
public:
    using ProfileDecoder = std::function<std::optional<std::vector<ze::LayerProfile>>(Bytes raw)>;

    /// `origin` has the application's ports, and `batch` is that of `Metadata`. `inits` and `decoder` may be empty.
    /// Throws `Error` if the graph does not have those ports.
    Executable(std::shared_ptr<Graph> graph, std::shared_ptr<InitGraphs> inits, const Provenance& origin,
               std::int64_t batch, const Config& config, ProfileDecoder decoder);

    Graph& graph() const { return *graph_; }
    Context& context() const { return *graph_->context(); }
    /// Inputs first.
    const std::vector<PortPlan>& ports() const { return ports_; }
    /// The graph's, under the names that the application gave them.
    const std::vector<StateArgument>& states() const { return states_; }
    const Log& log() const { return log_; }
    std::size_t input_count() const { return graph_->arguments().inputs.size(); }
    bool runs_batch() const { return runs_batch_; }
    bool is_sequential() const { return sequential_; }
    /// A graph that was compiled to measure its layers needs room for that, whether or not anyone asks.
    bool measures_layers() const { return measures_layers_; }
    Profiling profiling() const { return profiling_; }
    const ProfileDecoder& profile_decoder() const { return decoder_; }

    /// Makes the queue and loads the weights, unless that is done.
    void load();
    /// After `load`: one for each argument, of which only the hidden inputs are filled in.
    std::vector<Binding> initial_bindings() const;
    /// Takes a new priority and workload type. Inferences in flight finish on the old queue.
    void reconfigure(const Config& config);
    /// Changes when `queue` does, so that a request can tell without a lock.
    std::uint64_t queue_generation() const { return queue_generation_; }
    std::shared_ptr<Queue> queue() const;

    /// Runs inferences that nobody waits for. Callbacks have threads of their own where these are few.
    const std::shared_ptr<WorkerPool>& workers() const { return workers_; }
    const std::shared_ptr<WorkerPool>& callback_workers() const { return callback_workers_; }

private:
    std::shared_ptr<Queue> make_queue(const QueueSettings& settings) const;
    void choose_profiling(const Config& config);

    std::shared_ptr<Graph> graph_;
    std::shared_ptr<InitGraphs> inits_;
    Log log_;
    std::vector<PortPlan> ports_;
    std::vector<StateArgument> states_;
    bool runs_batch_;
    bool sequential_;
    bool shares_queue_;
    bool releases_payload_;
    bool measures_layers_;
    Profiling profiling_ = Profiling::Off;
    ProfileDecoder decoder_;
    std::shared_ptr<void> pruning_hold_;
    std::shared_ptr<WorkerPool> workers_;
    std::shared_ptr<WorkerPool> callback_workers_;

    mutable std::mutex mutex_;
    QueueSettings queue_settings_;
    std::shared_ptr<Queue> queue_;
    std::atomic<std::uint64_t> queue_generation_ = 0;
};

}  // namespace opennpu
