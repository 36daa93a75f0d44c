// The weights that an application passes when it imports a weightless blob, and the check that they are the ones that
// the blob was compiled from.
#pragma once

#include <openvino/core/model.hpp>

#include "formats/identity.hpp"
#include "level_zero/graphs/init_graphs.hpp"

namespace opennpu {

/// The error for weights that do not belong to the blob.
Error wrong_weights(const std::string& why);

/// Records the places and checksums of a model's weights, except those at the offsets in `skipped`.
WeightsRecord record_weights(const ov::Model& model, const WeightChecksums& skipped);

/// The .bin for an .xml, and otherwise the path itself.
std::filesystem::path file_of_weights(std::filesystem::path path);

struct GivenWeights {
    FindWeight find;
    /// The model that holds the weights. Null if they come from a file of weights alone.
    std::shared_ptr<const ov::Model> model;

    static GivenWeights in_model(const std::shared_ptr<const ov::Model>& model);
    /// From the contents of a .bin file, which must outlive the result. Errors call it `name`.
    static GivenWeights in_bytes(const Source& file, std::string name);
    /// From a .bin, .xml or .onnx file. Throws `Error`, also for an empty path.
    static GivenWeights in_file(const std::filesystem::path& path);

    /// Reads every weight in the record, and throws `wrong_weights` if one differs.
    void require_same_as(const WeightsRecord& recorded) const;
};

}  // namespace opennpu
