// Imports a bundle: one file that holds blobs for several machines, and perhaps the model itself to fall back on.
#pragma once

#include "plugin/import_export/import.hpp"

namespace opennpu {

/// Makes a compiled model of a parcel. That loads the weights and so can fail, in which case the next member is tried.
using Finish = std::function<std::shared_ptr<ov::ICompiledModel>(ModelParcel)>;

/// Imports the best member of the bundle `job.blob`, for OPENNPU_SHAPE, that the driver accepts. If there is none, it
/// compiles the portable model with the result of `compile_settings`. Throws `Error` with the reason for each member.
std::shared_ptr<ov::ICompiledModel> import_bundle(const ImportJob& job,
                                                  const std::function<Settings()>& compile_settings,
                                                  const Finish& finish);

}  // namespace opennpu
