// Checks that a cache entry was compiled from the model that is asked for, which OpenVINO's core does only in part. For
// a path, it compares the size of that one file and the second of its last change (ModelCache::calculate_file_info in
// src/inference/src/dev/compilation_context.cpp), and with CACHE_MODEL_PATH or CACHE_BLOB_ID it skips the weights.
#pragma once

#include <openvino/core/model.hpp>

#include "formats/identity.hpp"
#include "plugin/properties/config.hpp"

namespace opennpu {

/// What a blob records of its model: the fingerprint, and if there is a cache, the files that the model was read from.
/// This reads all the weights.
ModelIdentity identify(const ov::Model& model, const Config& config);

/// Throws `stale_entry` unless the entry was compiled from `wanted`, or if that is null, from the files as they are
/// now. Files whose stamps have not changed are not read.
void require_same_source(const ModelIdentity& entry, const std::shared_ptr<const ov::Model>& wanted,
                         const Config& config);

}  // namespace opennpu
