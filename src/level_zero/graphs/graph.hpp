#pragma once

#include "level_zero/graphs/arguments.hpp"
#include "level_zero/wrappers/commands.hpp"

namespace opennpu {

/// A compiled model that is loaded in the driver. It keeps its context alive. Failures of the driver throw
/// `DriverError`. Thread-safe.
class Graph {
public:
    /// Compiles a model or loads a payload, as `desc` says. For a load, `payload` owns what `desc` points to, since the
    /// driver goes on reading it. For a compile it is empty. Throws `Error` for arguments that we cannot serve.
    Graph(std::shared_ptr<Context> context, const ze::GraphDesc& desc, SharedBytes payload);

    const std::shared_ptr<Context>& context() const { return context_; }
    ze::GraphHandle* handle() const { return handle_.get(); }
    const GraphArguments& arguments() const { return arguments_; }

    /// The payload. It may be the driver's memory, valid while the graph lives. Empty after `release_payload`.
    SharedBytes binary() const;
    /// What the graph requires of a machine. Empty if the driver cannot tell.
    std::string descriptor() const;

    /// Loads the weights, and blocks until that is done. Call it once, before the first inference.
    void initialize(const std::shared_ptr<Queue>& queue);
    /// Whether the driver copies a loaded payload, and has no use for ours after `initialize`.
    bool copies_payload() const;
    /// Call it only if `copies_payload`, and after `initialize`.
    void release_payload();
    /// Asks the driver to unload the weights, which it loads again when they are needed. Driver 1.32.1 accepts the call
    /// and does nothing (intel/linux-npu-driver, umd/level_zero_driver/api/ext/ze_graph.cpp).
    void evict();

    /// Appends one inference, with a binding for each argument. `query` may be null.
    void append_inference(ze::CommandListHandle* list, std::span<const Binding> bindings,
                          ze::ProfilingQueryHandle* query);

    /// Lends room for one inference's layer times. The graph must outlive the result.
    std::shared_ptr<ze::ProfilingQueryHandle> lend_query();
    /// The same, but null unless the graph was compiled to measure its layers. Such a graph cannot run without a query.
    std::shared_ptr<ze::ProfilingQueryHandle> lend_query_if_measured();
    /// Whether the graph measures its layers. If times are `wanted`, it tries for a query whatever the graph's flags
    /// say.
    bool measures_layers(bool wanted);

private:
    struct Meter {
        Owned<ze::ProfilingPoolHandle> pool;
        Owned<ze::ProfilingQueryHandle> query;
    };

    std::shared_ptr<Context> context_;
    const bool was_compiled_;
    const bool is_persistent_;
    mutable ForkSafe<> payload_mutex_;
    SharedBytes payload_;
    Owned<ze::GraphHandle> handle_;
    GraphArguments arguments_;
    /// The driver keeps one set of argument values for each graph, so only one thread may set them and append
    /// (intel/linux-npu-driver, umd/level_zero_driver/source/ext/graph.cpp).
    std::mutex recording_;
    /// The driver has no lock on a graph's pools (the same file), and frees their memory only with the graph. So we
    /// lock, and use each query again.
    ForkSafe<> meters_mutex_;
    std::vector<Meter> meters_;
    std::vector<ze::ProfilingQueryHandle*> idle_queries_;
};

}  // namespace opennpu
