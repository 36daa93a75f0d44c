#pragma once

#include "family/plugin/compiled_model.hpp"

namespace opennpu {

/// `owner` keeps a blob that is in memory alive, for a payload that is used where it lies.
/// `compile_settings` is given for a cache entry, which must be what those settings would compile.
ModelParcel import_blob(const Source& blob, std::shared_ptr<const void> owner, Settings settings,
                        const Settings* compile_settings);

}  // namespace opennpu
