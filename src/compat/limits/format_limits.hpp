// The limits of the blob's format, for use before a compile. Otherwise a model would meet them only when it is stored,
// which may be minutes later. docs/formats.md lists them.
#pragma once

#include "formats/container.hpp"

namespace opennpu {

/// Throws `Error` if no blob could record this model, which has that many `states`. The error names the ports at fault.
void require_recordable(const Metadata& metadata, const Provenance& provenance, std::size_t states);

}  // namespace opennpu
