#pragma once

#include <openvino/runtime/core.hpp>

namespace opennpu {

/// Reads an IR from memory. The model's constants point into `weights`, which may be null or empty. Throws
/// `ov::Exception`.
inline std::shared_ptr<ov::Model> read_ir(const ov::Core& core, const std::string& xml, const ov::Tensor& weights) {
    // OpenVINO's reader refuses empty weights even for a constant that is empty too.
    return core.read_model(xml, weights && weights.get_size() != 0 ? weights : ov::Tensor(ov::element::u8, {1}));
}

}  // namespace opennpu
