// Keeps OpenVINO's model cache right: whatever can change a blob tells entries apart, and the driver's build does
// not.
#pragma once

#include <openvino/runtime/properties.hpp>

#include "formats/container.hpp"
#include "plugin/device/settings.hpp"

namespace opennpu {

/// CACHING_PROPERTIES. The core reads each of these into the name of an entry.
std::vector<ov::PropertyName> cache_key_properties(const Settings& settings);

/// The target, the compiler, the anonymous options, and our version, since a later one may correct a compile.
std::string cache_identity(const Settings& settings);

/// The options that these settings give the compiler, as far as they can change a blob.
std::string blob_options_text(const Settings& settings);

/// The refusal of a cache entry, on which the core deletes it and compiles again.
Error stale_entry(const std::string& why);

/// Throws `stale_entry` for an entry in the clear, if the application wants its entries encrypted.
void require_wanted_encryption(bool is_encrypted, const Config& config);

/// The core builds its key without the call's own arguments, so an entry is compared with them when it is imported.
/// Throws `Error`, which has the core compile again, if `settings` would not give this blob.
void require_fresh_entry(const Container& entry, const Settings& settings);

}  // namespace opennpu
