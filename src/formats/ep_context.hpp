// Finds the blobs in an EPContext model: an ONNX model whose nodes hold what ONNX Runtime has compiled.
#pragma once

#include <variant>
#include <vector>

#include "formats/source.hpp"

namespace opennpu {

/// An ONNX model starts with the tag of its IR version.
inline constexpr std::string_view kOnnxStart = "\x08";

/// The bytes that a node embeds, or the name of its file, relative to the model's folder.
using EpContext = std::variant<Source, std::string>;

/// The contexts that OpenVINO's execution provider wrote. Embedded ones point into `file`. Empty for a file that is no
/// such model. Throws `Error` for an ONNX model that is damaged.
std::vector<EpContext> read_ep_contexts(Bytes file);

}  // namespace opennpu
