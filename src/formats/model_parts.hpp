// The buffer in which a plugin hands a model to a compiler. Intel's plugin writes it in
// src/plugins/intel_npu/src/compiler_adapter/src/model_serializer.cpp of openvinotoolkit/openvino.
#pragma once

#include "base/bytes.hpp"

namespace opennpu {

/// The two halves of an IR, inside a buffer that someone else owns.
struct ModelParts {
    /// The number of parts that the buffer announces.
    static constexpr std::uint32_t kCount = 2;
    /// A buffer that has addresses in place of weights starts with this number.
    static constexpr std::uint64_t kAddressedHeadSize = 48;

    Bytes xml;
    Bytes weights;

    /// Finds the halves in a buffer that has a copy of the weights. Throws `Error` for any other.
    static ModelParts of(Bytes serialized);
};

}  // namespace opennpu
