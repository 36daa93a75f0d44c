#pragma once

#include <map>
#include <openvino/core/model.hpp>

#include "base/bytes.hpp"

namespace opennpu {

/// The bytes of a model's constants that its file has too, by their offset there. They last as long as the model.
using OriginalWeights = std::map<std::uint64_t, Bytes>;

/// A model that was built in memory has none.
OriginalWeights original_weights_of(const ov::Model& model);

/// Whether any of them lie in a file of weights alone, and not inside an ONNX file.
bool has_weights_in_another_file(const ov::Model& model);

/// The sorted checksums of the other constants that hold reals, such as the small ones inside an ONNX file whose large
/// ones are external.
std::vector<std::uint64_t> unplaced_weights_of(const ov::Model& model);

/// The original weights outside bodies. It tells a compiler of them, in the `rt_info` of a private copy, so no node may
/// change after that.
/// A constant with more than `most_elements` is not marked, and so stays in the blob.
OriginalWeights mark_original_weights(ov::Model& model, std::uint64_t most_elements);

}  // namespace opennpu
