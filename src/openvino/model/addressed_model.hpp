// Serializes a model for a compiler without copying the weights: the XML holds the address of each constant. Only a
// compiler in this process can read that. Intel's plugin calls the form NO_WEIGHTS_COPY, in OpenVINO's
// src/plugins/intel_npu/src/compiler_adapter/src/model_serializer.cpp.
#pragma once

#include <openvino/core/model.hpp>

#include "base/bytes.hpp"
#include "base/version.hpp"

namespace opennpu {

struct AddressedModel {
    /// What the compiler is given. Its owner keeps the model alive, so that the addresses stay valid.
    SharedBytes buffer;
    /// The checksum of the XML with every address set to 0.
    std::uint64_t xml_checksum = 0;

    /// False if the model has a constant of strings, whose bytes are not in one place.
    static bool is_possible(const ov::Model& model);
    /// Adds an attribute to each constant, so `model` must be a private copy.
    static AddressedModel of(const std::shared_ptr<ov::Model>& model, Version compiler);
    /// A key for the driver's cache. It covers the weights and not their addresses, which differ from run to run.
    std::uint64_t cache_key(const ov::Model& model) const;
};

}  // namespace opennpu
