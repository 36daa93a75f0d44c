// Holds a cache entry to the model that is asked for. For a path, OpenVINO's core compares only the size of that one
// file and the second of its last change (ModelCache::calculate_file_info in
// src/inference/src/dev/compilation_context.cpp), and with CACHE_MODEL_PATH or CACHE_BLOB_ID it skips the weights.
#pragma once

#include <openvino/core/model.hpp>

#include "formats/identity.hpp"
#include "plugin/properties/config.hpp"

namespace opennpu {

/// The fingerprint, and for a compile with a cache, the files that the model was read from.
ModelIdentity identify(const ov::Model& model, const Config& config);

/// Throws `Error`, which has the core compile again, if the entry is not of `wanted`, or where that is null, of the
/// model that is now on the disk.
void require_same_source(const ModelIdentity& entry, const std::shared_ptr<const ov::Model>& wanted,
                         const Config& config);

}  // namespace opennpu
