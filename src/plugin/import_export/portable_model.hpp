// Compiles the portable model of a bundle, which is the fallback for a machine that none of its blobs fits.
#pragma once

#include "formats/bundle.hpp"
#include "plugin/import_export/import.hpp"

namespace opennpu {

/// Compiles the model in the bundle `job.blob` for this machine's NPU, or finds the result in CACHE_DIR. The options
/// that the bundle records are added to `settings`, except those that this machine lacks. Throws `Error`.
ModelParcel compile_portable(const ImportJob& job, const PortableModel& model, std::size_t shape, Settings settings);

}  // namespace opennpu
