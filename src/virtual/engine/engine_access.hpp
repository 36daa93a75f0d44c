// The virtual NPU's own ov::Core, and the rule that keeps it safe while the process exits.
#pragma once

#include <openvino/runtime/core.hpp>

#include "core/blob/model_parts.hpp"

namespace opennpu::virtual_npu {

/// Hold one for as long as OpenVINO is used. A process that exits waits for those that exist, and allows no more,
/// because exit destroys the statics that the CPU plugin runs on.
class EngineAccess {
public:
    /// Throws `Refusal` if the process is exiting.
    EngineAccess();
    ~EngineAccess();
    EngineAccess(const EngineAccess&) = delete;
    EngineAccess& operator=(const EngineAccess&) = delete;

    /// The model refers to the weights, and keeps `owner` for as long as it does.
    std::shared_ptr<ov::Model> read(const ModelParts& parts, const std::shared_ptr<const void>& owner) const;
    ov::CompiledModel compile(const std::shared_ptr<ov::Model>& model, const ov::AnyMap& options) const;

private:
    ov::Core* core_ = nullptr;
};

}  // namespace opennpu::virtual_npu
