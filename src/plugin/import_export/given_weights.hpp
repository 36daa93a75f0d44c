// The weights that an import is given for a blob without them, and the proof that they are the blob's own.
#pragma once

#include <set>

#include "formats/identity.hpp"
#include "level_zero/graphs/init_graphs.hpp"
#include "openvino/model/original_weights.hpp"

namespace opennpu {

Error wrong_weights(const std::string& why);

/// Records a model's weights, but for those at the offsets in `skipped`.
WeightsRecord record_weights(const ov::Model& model, const std::set<std::uint64_t>& skipped);

FindWeight weights_in(OriginalWeights weights);

/// The .bin for an .xml, and otherwise the path itself.
std::filesystem::path file_of_weights(std::filesystem::path path);

struct GivenWeights {
    FindWeight find;
    /// Null if they come from a file of weights alone.
    std::shared_ptr<const ov::Model> model;

    static GivenWeights in_model(const std::shared_ptr<const ov::Model>& model);
    /// `name` is for errors.
    static GivenWeights in_bytes(const Source& file, std::string name);
    /// From a .bin, .xml or .onnx file. Throws `Error`, also for an empty path.
    static GivenWeights in_file(const std::filesystem::path& path);

    /// Reads all that was recorded. Throws `Error` if any of it differs.
    void require_same_as(const WeightsRecord& recorded) const;
};

}  // namespace opennpu
