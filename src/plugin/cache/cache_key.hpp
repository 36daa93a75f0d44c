// Decides when an entry of OpenVINO's model cache may be reused. Everything that can change a blob tells entries apart.
// The driver's build does not, so entries survive a driver update.
#pragma once

#include <openvino/runtime/properties.hpp>

#include "formats/container.hpp"
#include "plugin/device/settings.hpp"

namespace opennpu {

/// The value of CACHING_PROPERTIES. OpenVINO's core hashes the value of each of these into the name of an entry
/// (create_compile_config in src/inference/src/dev/core_impl.cpp).
std::vector<ov::PropertyName> cache_key_properties(const Settings& settings);

/// The value of OPENNPU_CACHE_IDENTITY: the target, the compiler and the anonymous options. It has OpenNPU's version
/// too, since a later release may correct a compile.
std::string cache_identity(const Settings& settings);

/// The options that these settings give the compiler, as far as they can change a blob.
std::string blob_options_text(const Settings& settings);

/// The error that refuses a cache entry. The core then deletes the entry and compiles again (load_model_from_cache in
/// the same file).
Error stale_entry(const std::string& why);

/// Throws `stale_entry` for an entry in the clear, if the application wants its entries encrypted.
void require_wanted_encryption(bool is_encrypted, const Config& config);

/// Throws `stale_entry` if a compile with `settings` would not give this blob. The entry's name cannot ensure that,
/// since the core asks for computed properties, such as the identity, without the call's own arguments.
void require_fresh_entry(const Container& entry, const Settings& settings);

}  // namespace opennpu
