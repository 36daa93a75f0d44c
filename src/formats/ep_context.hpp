// ONNX models whose nodes are blobs that ONNX Runtime has compiled.
#pragma once

#include <variant>
#include <vector>

#include "formats/source.hpp"

namespace opennpu {

/// The bytes that a node embeds, or the name of its file, relative to the model's folder.
using EpContext = std::variant<Source, std::string>;

/// Those of OpenVINO's provider. Empty for any other file. Throws `Error` for an ONNX model that is damaged.
std::vector<EpContext> read_ep_contexts(const Source& file);

}  // namespace opennpu
