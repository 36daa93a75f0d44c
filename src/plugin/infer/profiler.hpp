#pragma once

#include <openvino/runtime/profiling_info.hpp>

#include "plugin/infer/executable.hpp"

namespace opennpu {

/// The time of each layer in the last inference of one command list.
class LayerMeter {
public:
    /// If layer times are `wanted`, it tries for them whatever the driver says of the graph.
    static bool can_measure(Graph& graph, bool wanted);
    explicit LayerMeter(Graph& graph);

    ze::ProfilingQueryHandle* query() const { return query_.get(); }
    std::vector<ov::ProfilingInfo> read(const Executable::ProfileDecoder& decoder) const;

private:
    std::vector<std::uint8_t> data(ze::ProfileKind kind) const;

    const ze::ProfilingTable& table_;
    std::shared_ptr<ze::ProfilingQueryHandle> query_;
};

/// The device's time for whole inferences of one command list.
class InferenceMeter {
public:
    explicit InferenceMeter(Context& context);

    void append_start(ze::CommandListHandle* list) const { append_timestamp(list, 0); }
    void append_end(ze::CommandListHandle* list) const { append_timestamp(list, 1); }
    /// Call it after each inference.
    void take_sample();
    /// AVG, MIN and MAX.
    std::vector<ov::ProfilingInfo> read() const;

private:
    void append_timestamp(ze::CommandListHandle* list, std::size_t index) const;

    Context& context_;
    std::shared_ptr<std::uint8_t> timestamps_;
    std::uint64_t samples_ = 0;
    std::uint64_t total_ = 0;
    std::uint64_t shortest_ = ~std::uint64_t{0};
    std::uint64_t longest_ = 0;
};

}  // namespace opennpu
