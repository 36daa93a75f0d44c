#pragma once

#include <optional>

#include "formats/model_parts.hpp"
#include "os/shared_buffer.hpp"

namespace opennpu::virtual_npu {

/// The IR in the buffer that a plugin hands to a compiler. The buffer holds either the weights, or their addresses in
/// the caller's memory (openvinotoolkit/openvino, src/plugins/intel_npu/src/compiler_adapter/src/model_serializer.cpp).
/// Only this class follows those addresses: it gathers the weights, so `parts` is always a plain IR.
class GivenModel {
public:
    /// `serialized` must outlive this object. Throws `Error` if it is damaged.
    explicit GivenModel(Bytes serialized);

    const ModelParts& parts() const { return parts_; }
    /// Copies the weights out. Gathered ones are freed on the way, so that they are never held twice, and `parts` is of
    /// no use afterwards.
    void move_weights_to(std::uint8_t* destination);

private:
    void gather(std::string_view xml, Bytes inline_weights);

    std::optional<SharedBuffer> gathered_;
    ModelParts parts_;
};

}  // namespace opennpu::virtual_npu
