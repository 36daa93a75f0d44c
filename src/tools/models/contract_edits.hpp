// Reads a model, and makes the edits that `run`, `compile` and `prepare` share: --shape, --freeze, --cut, --end-at and
// --scale-activations.
#pragma once

#include <openvino/core/model.hpp>

#include "tools/terminal/commands.hpp"

namespace opennpu {

struct EditedModel {
    std::shared_ptr<ov::Model> model;
    /// A sentence for each edit but the shapes.
    std::vector<std::string> changes;
};

/// A shape with no name is for each input that the edits leave. Throws `Error`.
EditedModel read_edited_model(const std::filesystem::path& path, std::string_view shapes, const cli::EditFlags& edits);

}  // namespace opennpu
