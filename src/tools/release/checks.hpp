// Holds what a release has measured of a model to what the manifest asks of it.
#pragma once

#include "base/json.hpp"
#include "tools/release/manifest.hpp"

namespace opennpu::cli {

/// `entry` is the result of `ModelRelease::run`. Returns a list of objects with `name`, `message`, and a `status` that
/// is "passed", "failed" or "not judged".
Json checks_of(const ManifestModel& model, const Json& entry);

}  // namespace opennpu::cli
