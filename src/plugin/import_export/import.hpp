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
    /// It is called only for a weightless blob.
    std::function<GivenWeights()> open_weights;
    /// For a cache entry, which must be what these would compile.
    std::optional<Settings> compile_settings;
    /// For a cache entry, the model that is asked for. Null where the core has only its path.
    std::shared_ptr<const ov::Model> wanted_model;
    /// From a bundle's index. With it, the blob is never taken for a raw one.
    std::optional<std::uint64_t> payload_checksum;
};

ModelParcel import_blob(const ImportJob& job);

/// Gives what `read` returns. An error that is not the driver's own leaves as `unusable_blob`.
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

/// Throws `Error` if there is no callback, or if it gives nothing.
std::string decrypted(const std::string& ciphertext, const Config& config);

}  // namespace opennpu
