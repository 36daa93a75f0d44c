// Serializes a model for a compiler without copying the weights: the XML holds the address of each constant. Only a
// compiler in this process can read that. Intel's plugin calls the form NO_WEIGHTS_COPY, in OpenVINO's
// src/plugins/intel_npu/src/compiler_adapter/src/model_serializer.cpp.
#pragma once

#include <openvino/core/model.hpp>

#include "base/bytes.hpp"
#include "base/version.hpp"

namespace opennpu {

/// False if the model has a constant of strings, whose bytes are not in one place.
bool can_serialize_addresses(const ov::Model& model);

/// Adds an attribute to each constant, so `model` must be a private copy. The result keeps the model alive, so that the
/// addresses stay valid.
SharedBytes serialize_addresses(const std::shared_ptr<ov::Model>& model, Version compiler);

/// A key for the driver's cache, from a model and its `serialize_addresses`. It covers the weights and not their
/// addresses, which differ from run to run.
std::uint64_t key_without_addresses(Bytes serialized, const ov::Model& model);

}  // namespace opennpu
