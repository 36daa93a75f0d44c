#pragma once

#include "plugin/infer/profiler.hpp"

namespace opennpu {

/// One run of the graph, recorded once and submitted many times. The items of a batch share several lanes. The
/// executable must outlive it. For one thread at a time.
class Lane {
public:
    explicit Lane(const Executable& executable);

    /// Starts a run with a binding for each argument. If the driver allows, only changed bindings are recorded again.
    void submit(const std::vector<Binding>& bindings);
    /// As `Job::wait`.
    bool wait(const Deadline& deadline);

    std::vector<ov::ProfilingInfo> profile() const;

private:
    void record(const std::vector<Binding>& bindings);
    void update(const std::vector<Binding>& bindings);

    const Executable& executable_;
    std::shared_ptr<ze::ProfilingQueryHandle> layer_query_;
    std::optional<InferenceMeter> inference_meter_;
    /// The DMA-BUFs that the command list may refer to. The driver ends an import only when no list has it, and that
    /// would also end a later import of the same buffer. Declared before the job, so that they outlive it.
    std::vector<Memory::Held> dma_bufs_;
    std::optional<Job> job_;
    std::uint64_t queue_generation_ = 0;
    /// The bindings in the command list. Empty if the list must be recorded from the start.
    std::vector<Binding> recorded_;
    std::uint64_t command_ = 0;
};

}  // namespace opennpu
