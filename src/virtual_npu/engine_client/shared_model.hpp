#pragma once

#include "formats/model_parts.hpp"
#include "os/shared_buffer.hpp"
#include "virtual_npu/engine_client/engine.hpp"

namespace opennpu::virtual_npu {

/// A model's IR where an engine can read it: in place if it is driver memory, or else as a copy.
class SharedModel {
public:
    /// The bytes of `parts` must outlive this object. It starts an engine if none is running, and throws `Error` if
    /// that fails.
    explicit SharedModel(const ModelParts& parts) : engine_(RemoteEngine::running()) {
        auto xml = engine_->share(parts.xml);
        auto weights = engine_->share(parts.weights);
        if (!xml || !weights) {
            copy_.emplace(parts.weights.size() + parts.xml.size());
            // The weights go first, so that they are aligned.
            weights = engine_->share(copy_->write(0, parts.weights));
            xml = engine_->share(copy_->write(parts.weights.size(), parts.xml));
        }
        ranges_ = {xml.value(), weights.value()};
    }

    RemoteEngine& engine() const { return *engine_; }
    const protocol::IrRanges& ranges() const { return ranges_; }
    std::vector<Operation> operations() const { return engine_->call(protocol::ListOperations{ranges_}); }

private:
    std::shared_ptr<RemoteEngine> engine_;
    std::optional<SharedBuffer> copy_;
    protocol::IrRanges ranges_;
};

}  // namespace opennpu::virtual_npu
