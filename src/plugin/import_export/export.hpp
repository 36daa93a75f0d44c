#pragma once

#include <openvino/runtime/properties.hpp>
#include <ostream>

#include "formats/container.hpp"
#include "level_zero/graphs/parser.hpp"
#include "plugin/properties/config.hpp"

namespace opennpu {

/// Writes a blob. The sizes, versions and checksum in `container` are filled in here. Throws `Error` if the stream
/// fails.
void export_blob(std::ostream& stream, const Artifact& graphs, Container container, const Config& config);

/// Null where none was set.
const ov::EncryptionCallbacks* encryption_of(const Config& config);

/// Whether there is an encrypt callback.
bool encrypts(const Config& config);

/// Whether the model must not be stored in the clear. A part of NPUW's may have no callback of its own all the same.
bool is_secret(const Config& config);

/// While it lives, the blobs that this thread exports are parts of an NPUW blob, which is encrypted as a whole. Nothing
/// else tells such an export from the core's, which gives each part a cache entry of its own too.
class SealedExport {
public:
    SealedExport();
    ~SealedExport();
    SealedExport(const SealedExport&) = delete;
    SealedExport& operator=(const SealedExport&) = delete;
};

/// Needs an encrypt callback. Throws `Error` if that gives nothing.
std::string encrypted(const std::string& plain, const Config& config);

/// Writes the pieces, and throws `Error` if the stream fails.
void write_export(std::ostream& stream, const std::vector<SharedBytes>& pieces);

}  // namespace opennpu
