#pragma once

#include "plugin/import_export/import.hpp"

namespace opennpu {

/// Makes the compiled model, which loads its weights.
using Finish = std::function<std::shared_ptr<ov::ICompiledModel>(ModelParcel)>;

/// Imports the best member that the driver takes, or else compiles the portable model, with what `compile_settings`
/// gives. `job.blob` is the bundle. Throws `Error` with each member's reasons.
std::shared_ptr<ov::ICompiledModel> import_bundle(const ImportJob& job,
                                                  const std::function<Settings()>& compile_settings,
                                                  const Finish& finish);

}  // namespace opennpu
