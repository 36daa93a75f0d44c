#pragma once

#include "core/base/bytes.hpp"

namespace opennpu {

/// The file of a family's plugin, of which libopennpu_plugin.so carries a copy. Empty if it was not built.
Bytes packed_plugin(std::string_view family);

}  // namespace opennpu
