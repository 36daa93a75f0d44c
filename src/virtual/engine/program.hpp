#pragma once

#include "core/blob/virtual_payload.hpp"
#include "virtual/engine/shared_model.hpp"

namespace opennpu::virtual_npu {

/// A payload that an engine has loaded. It is lost with that engine. Thread-safe.
class Program {
public:
    /// `bytes` must outlive it.
    Program(const VirtualPayload& payload, Bytes bytes);
    ~Program();
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    /// Takes the memory of each argument, inputs first. Answers as `protocol::Run` does.
    std::vector<ze::LayerProfile> run(std::span<const MutableBytes> arguments, bool profile);

private:
    /// The engine cannot see memory that was imported, so that is copied through here. One for each argument.
    using Staging = std::vector<std::unique_ptr<SharedBuffer>>;

    Staging idle_staging();

    SharedModel model_;
    std::size_t input_count_;
    std::uint64_t number_;
    std::mutex mutex_;
    std::vector<Staging> idle_stagings_;
};

}  // namespace opennpu::virtual_npu
