// What a blob records of the model that it was compiled from, so that an import or a cache hit can tell whether it was
// given the same model. docs/formats.md has the bytes.
#pragma once

#include <string>
#include <vector>

#include "base/field_codec.hpp"

namespace opennpu {

/// The bytes of one weight in a model's file.
struct WeightRange {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    bool operator==(const WeightRange&) const = default;
};

/// Weights that an import is given again, and must find unchanged.
struct WeightsRecord {
    /// Where the weights lie in the model's file, in order of offset.
    std::vector<WeightRange> ranges;
    /// The checksum of the bytes in all of `ranges`.
    std::uint64_t checksum = 0;
    /// The sorted checksums of the real-valued constants that have no place in that file.
    std::vector<std::uint64_t> unplaced;

    bool operator==(const WeightsRecord&) const = default;
};

/// How a cache hit finds the files behind its entry. OpenVINO names an `Ir`'s .bin on each hit, so its paths are not
/// recorded. Other weights are traced to their files by being `Mapped`. Those that were copied from a file beside the
/// model's are `Untraceable`.
enum class SourceTracing : std::uint8_t { Mapped, Ir, Untraceable };

/// The files behind a cache entry. It is empty unless the model was compiled for a cache.
struct SourceRecord {
    SourceTracing kind = SourceTracing::Mapped;
    /// The files from which the weights were `Mapped`. None if the model's own file has them.
    std::vector<std::string> files;
    /// The `stamp_of` those files, or of the IR's two.
    std::uint64_t stamp = 0;
    /// The checksum of the contents of `files`.
    std::uint64_t checksum = 0;

    bool operator==(const SourceRecord&) const = default;
};

struct ModelIdentity {
    /// A checksum of the graph and all its weights. 0 if it is not known.
    std::uint64_t fingerprint = 0;
    /// A checksum of the shapes and names of the inputs, which the fingerprint leaves out.
    std::uint64_t inputs_checksum = 0;
    WeightsRecord weights;
    SourceRecord source;

    /// Reads or writes all fields. Throws `Error`.
    void describe(FieldCodec fields);
    bool operator==(const ModelIdentity&) const = default;
};

/// A fingerprint as sixteen hexadecimal digits. Empty for 0.
std::string fingerprint_text(std::uint64_t fingerprint);

}  // namespace opennpu
