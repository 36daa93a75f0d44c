// Compiling a blob without its weights.
#pragma once

#include "level_zero/graphs/init_graphs.hpp"
#include "openvino/model/original_weights.hpp"
#include "plugin/compile/compile_plan.hpp"
#include "plugin/import_export/given_weights.hpp"

namespace opennpu {

/// Marks a private copy of a model, and sets the options, if the compile is to be weightless and can be. Empty
/// otherwise.
OriginalWeights prepare_weightless(const CompilePlan& plan, bool is_wanted, ov::Model& model, OptionTexts& options);

/// `flags_with` gives the build flags for some options. Throws `Error`.
Artifact compile_weightless(const CompilerAdapter& compiler, CompileJob job, OptionTexts options,
                            const std::function<std::string(const OptionTexts&)>& flags_with);

/// What `InitGraphs::checksum` will be with these weights. 0 if the graphs cannot be read.
std::uint64_t checksum_of_originals(const Artifact& model, const OriginalWeights& weights);

/// The weights that no init graph reads. The blob has kept them, so a model in which they differ is not its own.
WeightsRecord record_kept_weights(const Artifact& compiled, const ov::Model& model);

}  // namespace opennpu
