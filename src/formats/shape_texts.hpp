// The shapes of a model's inputs as a user writes them, for --shape and for OPENNPU_SHAPE.
#pragma once

#include <optional>

#include "formats/port.hpp"

namespace opennpu {

/// Each shape is spelled as `Port::shape_text` does it, such as "[1,128]". Its sizes are not judged here.
struct ShapeTexts {
    /// `text` is "a[1,3,224,224],b[1,1..8]", or for every input "[1,128]", "1,128" or "1x128". It may be empty. Throws
    /// `Error` if a bracket is missing.
    static ShapeTexts parse(std::string_view text);

    /// Whether each name is that of one of the inputs, and each input has the shape that is given for it, if one is.
    bool describe(const std::vector<Port>& inputs) const;

    std::map<std::string, std::string> named;
    std::optional<std::string> for_the_rest;
    /// Further shapes without a name follow that one, and are ignored.
    bool has_more_unnamed = false;
};

/// The shortest text that gives each input its shape: "[1,128]" if all have that one, and otherwise "a[1,3],b[1,4]".
std::string shapes_text(const std::vector<Port>& inputs);

/// Returns the index of the one among `shapes` that `wanted` describes. Throws `Error` with their list if there is not
/// just one. An empty `wanted` describes them all.
std::size_t choose_shape(const std::vector<std::vector<Port>>& shapes, std::string_view wanted);

}  // namespace opennpu
