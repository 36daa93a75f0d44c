#pragma once

#include <span>

#include "core/driver/commands.hpp"
#include "core/graph/arguments.hpp"

namespace opennpu {

/// A graph in the driver. Thread-safe.
class Graph {
public:
    /// `input` is kept for as long as the graph lives, since the driver may go on reading it. Throws `Error`.
    Graph(std::shared_ptr<Context> context, const ze::GraphDesc& desc, std::shared_ptr<const void> input);

    const std::shared_ptr<Context>& context() const { return context_; }
    ze::Graph* handle() const { return handle_.get(); }
    const GraphArguments& arguments() const { return arguments_; }

    /// The payload of a graph that the driver compiled. It may be the driver's memory, valid while the graph lives.
    SharedBytes binary() const;
    /// Empty if the driver gives none.
    std::string descriptor() const;

    /// Loads the weights. Call it once, before the first inference.
    void initialize(const std::shared_ptr<Queue>& queue);
    /// Unloads them where the driver can. It loads them again by itself.
    void evict();

    /// Appends one inference, with an address for each argument. `query` may be null.
    void append_inference(ze::CommandList* list, std::span<void* const> addresses, ze::ProfilingQuery* query);

private:
    std::shared_ptr<Context> context_;
    std::shared_ptr<const void> input_;
    Owned<ze::Graph> handle_;
    GraphArguments arguments_;
    /// The driver keeps one set of argument values for the graph, until an inference is appended.
    std::mutex recording_;
};

}  // namespace opennpu
