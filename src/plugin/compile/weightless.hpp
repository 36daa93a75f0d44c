// Compiles a weightless blob. Such a blob leaves out the weights that the model's file holds. It has init graphs
// instead, which convert those weights for the main graph after an import.
#pragma once

#include "formats/container.hpp"
#include "openvino/model/original_weights.hpp"
#include "plugin/compile/compile_plan.hpp"

namespace opennpu {

/// Marks the weights in `model`, which must be a copy, and sets the options that make the compile weightless. Returns
/// those weights, or none if that is not wanted or not possible. `keeps_weights` is that of `compile`. Throws `Error`
/// for a method that the compiler lacks.
OriginalWeights prepare_weightless(const CompilePlan& plan, bool keeps_weights, ov::Model& model, OptionTexts& options);

/// Compiles the init graphs and the main graph. `job` is the serialized `model` with the flags for `options`. Throws
/// `Error`.
Artifact compile_weightless(const CompilerAdapter& compiler, CompileJob job, const ov::Model& model,
                            OptionTexts options);

/// Records what lets an import refuse other weights: the checksum of the `marked` weights that the init graphs read,
/// and the places and checksums of the other weights of `model`, of which the blob holds a copy.
void record_weightless(const Artifact& compiled, const OriginalWeights& marked, const ov::Model& model,
                       Provenance& provenance);

}  // namespace opennpu
