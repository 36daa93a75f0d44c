#pragma once

#include <openvino/runtime/properties.hpp>
#include <ostream>

#include "core/blob/container.hpp"
#include "core/graph/parser.hpp"
#include "family/config/config.hpp"

namespace opennpu {

/// Writes a blob. The sizes, versions and checksum in `container` are filled in here. Throws `Error` if the stream
/// fails.
void export_blob(std::ostream& stream, const Artifact& graphs, Container container, const Config& config);

/// Null where none was set.
const ov::EncryptionCallbacks* encryption_of(const Config& config);

}  // namespace opennpu
