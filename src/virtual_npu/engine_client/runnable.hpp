#pragma once

#include <memory>

#include "formats/virtual_payload.hpp"
#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu::virtual_npu {

/// What runs a payload. Thread-safe.
struct Runnable {
    virtual ~Runnable() = default;
    /// Takes the memory of each argument, inputs first.
    virtual protocol::Outcome run(std::span<const MutableBytes> arguments, bool profile) = 0;
};

/// Whether it is an init graph of a weightless blob.
bool is_init(const VirtualPayload& payload);

/// `bytes` must outlive the result. Throws `Error`.
std::shared_ptr<Runnable> load_payload(const VirtualPayload& payload, Bytes bytes, bool half_precision);

}  // namespace opennpu::virtual_npu
