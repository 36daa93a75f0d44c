// Compiling a blob without its weights, and finding them again.
#pragma once

#include "core/graph/init_graphs.hpp"
#include "family/model/original_weights.hpp"
#include "family/plugin/compile_plan.hpp"

namespace opennpu {

/// Marks a private copy of a model, and sets the options, if the compile is to be weightless and can be. Empty
/// otherwise.
OriginalWeights prepare_weightless(const CompilePlan& plan, bool is_wanted, ov::Model& model, OptionTexts& options);

/// `flags_with` gives the build flags for some options. Throws `Error`.
Artifact compile_weightless(const CompilerAdapter& compiler, CompileJob job, OptionTexts options,
                            const std::function<std::string(const OptionTexts&)>& flags_with);

/// What `InitGraphs::checksum` will be with these weights. 0 if the graphs cannot be read.
std::uint64_t checksum_of_originals(const Artifact& model, const OriginalWeights& weights);

Error wrong_weights(const std::string& why);

FindWeight weights_in(OriginalWeights weights);
/// `name` is for errors.
FindWeight weights_in(const Source& file, std::string name);
/// From `model` unless that is null, and otherwise from WEIGHTS_PATH. Throws `Error` if there is neither.
FindWeight weights_for_import(const std::shared_ptr<const ov::Model>& model, const Config& config);

}  // namespace opennpu
