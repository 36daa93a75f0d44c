#pragma once

#include <mutex>
#include <openvino/runtime/compiled_model.hpp>

#include "core/abi/npu_extensions.hpp"
#include "core/blob/virtual_payload.hpp"

namespace opennpu::virtual_npu {

/// A payload's model, compiled for the CPU. Create, run and destroy it under an `EngineAccess`.
class Program {
public:
    Program(ov::CompiledModel compiled, const ModelSummary& arguments, bool many_streams);

    /// Thread-safe. There is a buffer for each argument, inputs first; an output may share its input's buffer.
    /// Returns the time of each layer, if the model was compiled to measure it and `profile` is set.
    std::vector<ze::LayerProfile> run(std::span<std::uint8_t* const> buffers, bool profile);

private:
    /// A port of the CPU's model, and the positions of its arguments.
    struct Link {
        ov::element::Type type;
        ov::Shape largest_shape;
        std::size_t largest_size;
        std::size_t data;
        std::optional<std::size_t> shape;
    };

    static std::vector<Link> links(const std::vector<Port>& arguments, std::size_t ports, std::size_t first);
    void write_outputs(ov::InferRequest& request, std::span<std::uint8_t* const> buffers) const;
    ov::InferRequest idle_request();

    ov::CompiledModel compiled_;
    std::vector<Link> inputs_;
    std::vector<Link> outputs_;
    bool many_streams_;
    std::mutex mutex_;
    std::vector<ov::InferRequest> idle_;
};

/// `bytes` must stay valid for as long as the result does. The result may be destroyed on any thread, at any time.
std::shared_ptr<Program> load_program(const VirtualPayload& payload, const SharedBytes& bytes);

bool has_option(const VirtualPayload& payload, std::string_view key, std::string_view value);

}  // namespace opennpu::virtual_npu
