#pragma once

#include <openvino/core/model.hpp>

#include "base/log.hpp"
#include "openvino/plugin_abi/intel_npu_types.hpp"

namespace opennpu {

struct SplitBatch {
    /// A private copy, for one item if `batch` is not 0.
    std::shared_ptr<ov::Model> model;
    /// As in `Metadata`.
    std::int64_t batch = 0;
};

/// Takes the batch out of a model where the mode and the model allow it, so that the plugin runs one item at a time.
/// Throws `Error` if the mode is PLUGIN and the model has a batch that cannot be taken out.
SplitBatch split_batch(const ov::Model& model, ov::intel_npu::BatchMode mode, const Log& log);

}  // namespace opennpu
