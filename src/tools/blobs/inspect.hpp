// The report of `opennpu inspect`, which the Python package returns too.
#pragma once

#include <filesystem>

#include "base/json.hpp"
#include "tools/blobs/blob.hpp"

namespace opennpu {

/// Says what a blob is and what it needs; docs/command-line.md lists the fields. It reads the whole file only to verify
/// it. Throws `Error` if the file is no blob, or a damaged one.
Json inspect_blob(const std::filesystem::path& path, Scrutiny scrutiny);

}  // namespace opennpu
