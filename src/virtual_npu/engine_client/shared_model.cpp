#include "virtual_npu/engine_client/shared_model.hpp"

namespace opennpu::virtual_npu {

SharedModel::SharedModel(const ModelParts& parts) : engine_(RemoteEngine::running()) {
    auto xml = engine_->share(parts.xml);
    auto weights = engine_->share(parts.weights);
    if (!xml || !weights) {
        copy_.emplace(parts.weights.size() + parts.xml.size());
        weights = engine_->share(copy_->write(0, parts.weights));  // First, so that they are aligned.
        xml = engine_->share(copy_->write(parts.weights.size(), parts.xml));
    }
    ranges_ = {xml.value(), weights.value()};
}

}  // namespace opennpu::virtual_npu
