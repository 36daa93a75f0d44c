// Compiles a weightless blob. Such a blob leaves out the weights that the model's file holds. It has init graphs
// instead, which convert those weights for the main graph after an import.
#pragma once

#include "level_zero/graphs/init_graphs.hpp"
#include "openvino/model/original_weights.hpp"
#include "plugin/compile/compile_plan.hpp"
#include "plugin/import_export/given_weights.hpp"

namespace opennpu {

/// Marks the weights in `model`, which must be a copy, and sets the options that make the compile weightless. Returns
/// those weights, or none if that is not wanted or not possible. Throws `Error` for a method that the compiler lacks.
OriginalWeights prepare_weightless(const CompilePlan& plan, bool is_wanted, ov::Model& model, OptionTexts& options);

/// Compiles the init graphs and the main graph. `job` is the serialized `model` with the flags for `options`. Throws
/// `Error`.
Artifact compile_weightless(const CompilerAdapter& compiler, CompileJob job, const ov::Model& model,
                            OptionTexts options);

/// The value that `InitGraphs::checksum` will have with these weights, for a compile that has no device to make
/// `InitGraphs` on. 0 if the graphs cannot be read.
std::uint64_t checksum_of_originals(const Artifact& model, const OriginalWeights& weights);

/// Records the weights that no init graph reads. The blob holds a copy of them, so an import must refuse a model in
/// which they differ.
WeightsRecord record_kept_weights(const Artifact& compiled, const ov::Model& model);

}  // namespace opennpu
