// Relates a model's constants to their places in the file that it was read from. Weightless blobs refer to weights by
// those offsets. The functions may compare or checksum all of a model's weights.
#pragma once

#include <map>
#include <openvino/core/model.hpp>

#include "base/bytes.hpp"

namespace opennpu {

/// The constants that are still as the model's file has them, by their offset in it. The bytes belong to the model.
using OriginalWeights = std::map<std::uint64_t, Bytes>;

/// A model that was built in memory has none.
OriginalWeights original_weights_of(const ov::Model& model);

/// Whether any weights lie in a separate file, such as a .bin, and not inside an ONNX file.
bool has_weights_in_another_file(const ov::Model& model);

/// The sorted checksums of the floating-point constants that have no offset, such as the small ones inside an ONNX file
/// whose large ones are external.
std::vector<std::uint64_t> unplaced_weights_of(const ov::Model& model);

/// Returns the original weights outside the bodies of loops and branches, and tells a compiler their places through the
/// model's `rt_info`. A constant with more than `most_elements` is not marked, and so stays in the blob. The marks
/// refer to constants by position, so `model` must be a copy whose nodes will not change any more.
OriginalWeights mark_original_weights(ov::Model& model, std::uint64_t most_elements);

}  // namespace opennpu
