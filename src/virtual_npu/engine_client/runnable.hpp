#pragma once

#include <memory>

#include "formats/virtual_payload.hpp"
#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu::virtual_npu {

/// A loaded payload: an ordinary model, or the init graph or main graph of a weightless blob. Thread-safe.
struct Runnable {
    virtual ~Runnable() = default;
    /// Blocks for one inference on the memory of each argument, inputs first. Throws `Refusal` if the engine has died.
    virtual protocol::InferenceReport run(std::span<const MutableBytes> arguments, bool profile) = 0;
};

/// Whether the payload is an init graph of a weightless blob.
bool is_init(const VirtualPayload& payload);

/// Loads the payload whose head is `payload`. `bytes` is all of it, and must outlive the result. Throws `Error`.
std::shared_ptr<Runnable> load_payload(const VirtualPayload& payload, Bytes bytes, bool half_precision);

}  // namespace opennpu::virtual_npu
