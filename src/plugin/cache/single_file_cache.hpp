// OpenVINO's cache in one file, which CACHE_PATH or CACHE_DIR selects from 2026.1 on (SingleFileStorage in
// src/inference/src/single_file_storage.cpp). The core only appends to that file, and so never replaces an entry.
#pragma once

#include <filesystem>

#include "formats/source.hpp"

namespace opennpu {

/// Whether this value of CACHE_DIR names such a file, which need not exist yet.
bool is_single_file_cache(const std::filesystem::path& cache);

/// The core hands a plugin a stream that starts inside an entry and runs on to the end of `file`, but a blob is read
/// from its end. This cuts that stream, `rest`, off where the entry ends. Throws `Error` if the file is damaged.
///
/// The file gives only the length. If another process has changed it meanwhile, the length is wrong, and the import
/// refuses the blob as it does any that was cut short.
Source entry_in_single_file(const Source& rest, const std::filesystem::path& file);

}  // namespace opennpu
