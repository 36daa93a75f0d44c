#pragma once

#include <openvino/core/model.hpp>

namespace opennpu {

/// A model's identity: a checksum of its operations, their attributes and connections, and all its weights. Names and
/// the shapes of inputs do not count. It is never 0. Blobs store it, so a change to what counts would keep old blobs
/// from joining new ones.
std::uint64_t fingerprint_of(const ov::Model& model);

}  // namespace opennpu
