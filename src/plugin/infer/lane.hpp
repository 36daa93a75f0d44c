#pragma once

#include "level_zero/wrappers/binding.hpp"
#include "plugin/infer/profiler.hpp"

namespace opennpu {

/// One run of the graph, recorded once and submitted again and again. A batch has a lane for each item.
class Lane {
public:
    explicit Lane(const Executable& executable);

    /// Starts an inference with memory for each argument. It records anew only what has changed.
    void submit(const std::vector<Binding>& bindings);
    /// As `Job::wait`.
    bool wait(const Deadline& deadline);

    std::vector<ov::ProfilingInfo> profile() const;

private:
    void record(const std::vector<Binding>& bindings);
    void update(const std::vector<Binding>& bindings);

    const Executable& executable_;
    std::optional<LayerMeter> layer_meter_;
    std::optional<InferenceMeter> inference_meter_;
    std::optional<Job> job_;
    std::uint64_t queue_generation_ = 0;
    /// What the list holds. Empty if it holds nothing sound.
    std::vector<Binding> recorded_;
    std::uint64_t command_ = 0;
    /// Kept, so that changing a tensor allocates nothing.
    std::vector<void*> addresses_;
    std::vector<ze::MutableGraphArgumentDesc> changes_;
};

}  // namespace opennpu
