#pragma once

#include <mutex>
#include <openvino/runtime/core.hpp>
#include <set>

#include "formats/port.hpp"
#include "level_zero/declarations/npu_extensions.hpp"
#include "virtual_npu/engine/watch.hpp"

namespace opennpu::engine {

/// A payload's model, compiled for the CPU.
class Program {
public:
    Program(ov::Core& core, const std::shared_ptr<ov::Model>& model, const ModelSummary& arguments,
            bool half_precision);

    /// Thread-safe. There is a buffer for each argument, inputs first; an output may share its input's buffer.
    protocol::Outcome run(std::span<std::uint8_t* const> buffers, bool profile);

private:
    /// A port of the CPU's model, and the positions of its arguments.
    struct Link {
        Site site;
        ov::element::Type type;
        ov::Shape largest_shape;
        std::size_t largest_size;
        std::size_t data;
        std::optional<std::size_t> shape;
    };

    static std::vector<Link> links(const std::vector<Port>& arguments, std::size_t ports, std::size_t first);
    ov::TensorVector infer(ov::InferRequest& request, std::span<std::uint8_t* const> buffers, Watch& watch) const;
    void write_outputs(ov::TensorVector results, std::span<std::uint8_t* const> buffers) const;
    ov::InferRequest idle_request();

    bool half_precision_;
    bool many_streams_;
    ov::CompiledModel compiled_;
    std::vector<Link> inputs_;
    std::vector<Link> outputs_;
    std::mutex mutex_;
    std::vector<ov::InferRequest> idle_;
    std::set<std::pair<protocol::Mishap::Kind, std::string>> mishaps_told_;
};

}  // namespace opennpu::engine
