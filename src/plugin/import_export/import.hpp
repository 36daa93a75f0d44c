// Imports a single blob or cache entry: reads its trailer, verifies and decrypts its payload, and hands that to the
// driver. The blob is untrusted input.
#pragma once

#include "formats/source.hpp"
#include "plugin/device/compiled_model.hpp"
#include "plugin/import_export/given_weights.hpp"

namespace opennpu {

struct ImportJob {
    Source blob;
    /// Keeps a blob that is in memory alive, for a payload that is used where it lies.
    std::shared_ptr<const void> owner;
    Settings settings;
    /// Opens the application's weights. It is called only for a weightless blob.
    std::function<GivenWeights()> open_weights;
    /// Set only for a cache entry, which is refused unless a compile with these settings would give the same blob.
    std::optional<Settings> compile_settings;
    /// For a cache entry, the model that the application asked for. Null if it gave a path.
    std::shared_ptr<const ov::Model> wanted_model;
    /// For a member of a bundle, the checksum in the bundle's index. A member is never read as a raw blob.
    std::optional<std::uint64_t> payload_checksum;
};

/// Needs a device. Throws `Error` if the blob is damaged or stale, if the driver refuses it, or if its weights are
/// wrong.
ModelParcel import_blob(const ImportJob& job);

/// Returns the result of `read`. Any `Error` from it but a `DriverError` is thrown again as an `unusable_blob`.
template <class Read>
auto as_unusable_blob(Read read) {
    try {
        return read();
    } catch (const DriverError&) {
        throw;
    } catch (const Error& error) {
        throw unusable_blob(error);
    }
}

/// Calls the decrypt callback. Throws `Error` if there is none, or if it returns nothing.
std::string decrypted(const std::string& ciphertext, const Config& config);

}  // namespace opennpu
