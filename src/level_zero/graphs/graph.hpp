#pragma once

#include <span>

#include "level_zero/graphs/arguments.hpp"
#include "level_zero/wrappers/commands.hpp"

namespace opennpu {

/// A graph in the driver. Thread-safe.
class Graph {
public:
    /// `payload` is what `desc` points to, which the driver goes on reading. It is empty for a compile. Throws `Error`.
    Graph(std::shared_ptr<Context> context, const ze::GraphDesc& desc, SharedBytes payload);

    const std::shared_ptr<Context>& context() const { return context_; }
    ze::GraphHandle* handle() const { return handle_.get(); }
    const GraphArguments& arguments() const { return arguments_; }

    /// The payload. It may be the driver's memory, valid while the graph lives. Throws `Error` if it was released.
    SharedBytes binary() const;
    /// Empty if the driver has none to give. Throws `DriverError`.
    std::string descriptor() const;

    /// Loads the weights. Call it once, before the first inference.
    void initialize(const std::shared_ptr<Queue>& queue);
    /// After `initialize`. It does nothing if the driver reads the payload in place.
    void release_copied_payload();
    /// Unloads them where the driver can. It loads them again by itself.
    void evict();

    /// Appends one inference, with an address for each argument. `query` may be null.
    void append_inference(ze::CommandListHandle* list, std::span<void* const> addresses,
                          ze::ProfilingQueryHandle* query);

    /// Room for one inference's layer times. The graph must outlive it. Throws `DriverError`.
    std::shared_ptr<ze::ProfilingQueryHandle> lend_query();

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
    /// The driver keeps one set of argument values for the graph, until an inference is appended.
    std::mutex recording_;
    /// The driver has no lock on its pools, and frees their memory only with the graph. So they are used again.
    ForkSafe<> meters_mutex_;
    std::vector<Meter> meters_;
    std::vector<ze::ProfilingQueryHandle*> idle_queries_;
};

}  // namespace opennpu
