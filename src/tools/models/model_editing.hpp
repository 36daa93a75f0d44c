// Reads a model, and makes the changes that command-line flags ask for. Each function throws `Error`.
#pragma once

#include <filesystem>
#include <openvino/core/model.hpp>

#include "tools/terminal/commands.hpp"

namespace opennpu {

struct GivenShapes {
    /// `shapes` is what `ShapeTexts::parse` takes.
    static GivenShapes parse(std::string_view shapes);

    std::map<std::string, ov::PartialShape> named;
    std::optional<ov::PartialShape> for_the_rest;
};

/// An input that is given no shape keeps its own.
void reshape_model(ov::Model& model, const GivenShapes& shapes);

/// `shapes` is what `GivenShapes::parse` takes.
std::shared_ptr<ov::Model> read_model_file(const std::filesystem::path& path, std::string_view shapes);

/// Finds ports by the names that a user types. Making one takes a pass over the ports, so keep it for all the names.
class PortFinder {
public:
    explicit PortFinder(const std::vector<ov::Output<const ov::Node>>& ports);

    /// The index of the first port that has this tensor name, or else of the first that has this node name.
    std::optional<std::size_t> find(std::string_view name) const;
    /// As `find`, but throws `Error` if there is none.
    std::size_t index_of(std::string_view name) const;
    const std::string& label(std::size_t index) const { return labels_.at(index); }

private:
    std::map<std::string, std::size_t, std::less<>> indices_;
    std::vector<std::string> labels_;
};

/// Sets the axis N of each input's layout, or else its first axis. A batch of 1 changes only dynamic axes, and the
/// names of those inputs are returned.
std::vector<std::string> set_model_batch(ov::Model& model, std::int64_t batch);

/// The first input that has a size with no upper bound, if there is one.
std::optional<Port> find_unbounded_input(const ov::Model& model);

/// Gives the ports the element types and layouts that the flags name.
std::shared_ptr<ov::Model> with_conversions(const std::shared_ptr<ov::Model>& model, const cli::CompileFlags& flags);

/// Widens the small constants that a model stores in f16. In a weightless compile, Intel's compiler otherwise does not
/// see their values, and so does not recognize a GELU or a normalization that is spelled out.
void fold_small_conversions(ov::Model& model);

/// Transposes the constant weights of each MatMul into the order that Intel's compiler wants. Weights that the compiler
/// has to transpose itself would stay inside a weightless blob.
void transpose_weights(ov::Model& model);

}  // namespace opennpu
