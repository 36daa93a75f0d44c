// Writes a compiled model as a blob, and encrypts it with the application's callbacks. docs/formats.md has the bytes.
#pragma once

#include <openvino/runtime/properties.hpp>
#include <ostream>

#include "formats/container.hpp"
#include "level_zero/graphs/parser.hpp"
#include "plugin/properties/config.hpp"

namespace opennpu {

/// Writes a blob, after filling in the sizes, versions and checksum of `container`, which must have a provenance.
/// Throws `Error` if the blob cannot have the form that `config` asks for, or if the stream fails.
void export_blob(std::ostream& stream, const Artifact& graphs, Container container, const Config& config);

/// The callbacks in `config`, which owns them. Each is empty if it was not set.
const ov::EncryptionCallbacks& encryption_of(const Config& config);

/// Whether there is an encrypt callback.
bool encrypts(const Config& config);

/// Whether the model must not be stored in the clear. That holds if it `encrypts`, and also for a part of an encrypted
/// NPUW model, which may have no callback of its own.
bool is_secret(const Config& config);

/// While this object lives, the blobs that its thread exports are parts of an NPUW blob that will be encrypted as a
/// whole, so they are written in the clear. A thread-local flag is needed because OpenVINO's core also exports each
/// part, as a cache entry, and the two calls look the same (compile_model_and_cache in
/// src/inference/src/dev/core_impl.cpp).
class SealedExport {
public:
    SealedExport();
    ~SealedExport();
    SealedExport(const SealedExport&) = delete;
    SealedExport& operator=(const SealedExport&) = delete;
};

/// Calls the encrypt callback, which must be set. Throws `Error` if it returns nothing.
std::string encrypted(const std::string& plain, const Config& config);

/// Writes the pieces, and throws `Error` if the stream fails.
void write_export(std::ostream& stream, const std::vector<SharedBytes>& pieces);

}  // namespace opennpu
