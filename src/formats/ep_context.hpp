// Finds the blobs in an EPContext model: an ONNX model whose nodes hold what ONNX Runtime has compiled.
#pragma once

#include <variant>
#include <vector>

#include "formats/source.hpp"

namespace opennpu {

/// An ONNX model starts with the tag of its IR version.
inline constexpr std::string_view kOnnxStart = "\x08";
inline constexpr std::size_t kLongestCompatibilityInfo = std::size_t{256} << 10U;

/// The bytes that a node embeds, or the name of its file, relative to the model's folder.
using EpContext = std::variant<Source, std::string>;

/// The contexts that OpenVINO's execution provider wrote. Embedded ones point into `file`. Empty for a file that is no
/// such model. Throws `Error` for an ONNX model that is damaged.
std::vector<EpContext> read_ep_contexts(Bytes file);

/// The `ep_compatibility_info` that OpenVINO's plugin provider left in an ONNX model's metadata. It points into `file`,
/// and is empty if there is none. Throws `Error` for a model that is damaged.
std::string_view read_compatibility_info(Bytes file);

}  // namespace opennpu
