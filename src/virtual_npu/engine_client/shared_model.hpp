#pragma once

#include "formats/model_parts.hpp"
#include "os/shared_buffer.hpp"
#include "virtual_npu/engine_client/engine.hpp"

namespace opennpu::virtual_npu {

/// A model's IR where an engine can read it: in place if it is driver memory, or else as a copy.
class SharedModel {
public:
    /// `parts` must outlive it.
    explicit SharedModel(const ModelParts& parts);

    RemoteEngine& engine() const { return *engine_; }
    const protocol::Model& ranges() const { return ranges_; }

private:
    std::shared_ptr<RemoteEngine> engine_;
    std::optional<SharedBuffer> copy_;
    protocol::Model ranges_;
};

}  // namespace opennpu::virtual_npu
