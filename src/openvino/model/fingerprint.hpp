#pragma once

#include <openvino/core/model.hpp>

namespace opennpu {

/// A checksum of a model's operations, their attributes and connections, and all its weights. Names and the shapes of
/// inputs do not count. It is never 0. Blobs store it and bundles compare it, so the way it is computed must not
/// change.
std::uint64_t fingerprint_of(const ov::Model& model);

}  // namespace opennpu
