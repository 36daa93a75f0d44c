#pragma once

#include "formats/virtual_payload.hpp"
#include "virtual_npu/engine_client/runnable.hpp"
#include "virtual_npu/engine_client/shared_model.hpp"

namespace opennpu::virtual_npu {

/// A model that an engine has loaded. It is lost with that engine. Thread-safe.
class RemoteProgram final : public Runnable {
public:
    /// `parts` must outlive it.
    RemoteProgram(const ModelSummary& arguments, const ModelParts& parts, bool half_precision);
    ~RemoteProgram() override;
    RemoteProgram(const RemoteProgram&) = delete;
    RemoteProgram& operator=(const RemoteProgram&) = delete;

    protocol::Outcome run(std::span<const MutableBytes> arguments, bool profile) override;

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
