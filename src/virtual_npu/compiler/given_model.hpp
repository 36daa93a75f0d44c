#pragma once

#include <optional>

#include "formats/model_parts.hpp"
#include "os/shared_buffer.hpp"

namespace opennpu::virtual_npu {

/// The model in a caller's buffer, in either form. This is the only place that follows an address: the result has none.
class GivenModel {
public:
    /// `serialized` must outlive it. Throws `Error`.
    explicit GivenModel(Bytes serialized);

    const ModelParts& parts() const { return parts_; }
    /// Weights that it has gathered are freed as they are copied, so that they are never held twice.
    void move_weights_to(std::uint8_t* destination);

private:
    void gather(std::string_view xml, Bytes inline_weights);

    std::optional<SharedBuffer> gathered_;
    ModelParts parts_;
};

}  // namespace opennpu::virtual_npu
