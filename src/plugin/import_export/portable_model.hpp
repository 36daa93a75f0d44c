#pragma once

#include "formats/bundle.hpp"
#include "plugin/import_export/import.hpp"

namespace opennpu {

/// Compiles the model in the bundle `job.blob` for the device that is here, or finds it in CACHE_DIR. The options that
/// it records are added to `settings`, as far as this machine has them. Throws `Error`.
ModelParcel compile_portable(const ImportJob& job, const PortableModel& model, Settings settings);

}  // namespace opennpu
