#pragma once

#include <filesystem>

#include "base/json.hpp"
#include "tools/blobs/blob.hpp"

namespace opennpu {

/// What a blob is and what it needs; docs/command-line.md lists the fields. Only `verify` reads the whole file.
Json inspect_blob(const std::filesystem::path& path, Scrutiny scrutiny);

}  // namespace opennpu
