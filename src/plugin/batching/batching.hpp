// Decides whether the plugin or the compiler handles a model's batch. If the plugin does, the model is compiled for one
// item, and an inference runs that graph for each.
#pragma once

#include <openvino/core/model.hpp>

#include "base/log.hpp"
#include "openvino/plugin_abi/intel_npu_types.hpp"

namespace opennpu {

struct SplitBatch {
    /// A copy of the model that the caller may change. It is reshaped for one item unless `batch` is 0.
    std::shared_ptr<ov::Model> model;
    /// The number of items that the plugin runs, or `kDynamicBatch`. 0 if the compiler gets the model as it is.
    std::int64_t batch = 0;
};

/// Takes the batch out of a model where the mode and the model allow it, so that the plugin runs one item at a time.
/// Throws `Error` if the mode is PLUGIN and the model has a batch that cannot be taken out.
SplitBatch split_batch(const ov::Model& model, ov::intel_npu::BatchMode mode, const Log& log);

}  // namespace opennpu
