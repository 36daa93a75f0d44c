// The search behind `opennpu reduce`. It knows nothing of compilers.
#pragma once

#include <functional>
#include <openvino/core/model.hpp>

namespace opennpu {

struct Reduction {
    std::shared_ptr<ov::Model> model;
    /// The operations of the original model that `model` keeps, apart from ports and constants.
    ov::NodeVector operations;
};

/// Returns a part of `model` that still fails, and stops failing if any one operation is removed. A tensor whose
/// producer is cut away becomes an input. `still_fails` must be true of `model` itself, which is left unchanged.
Reduction reduce_model(const std::shared_ptr<ov::Model>& model,
                       const std::function<bool(const std::shared_ptr<ov::Model>&)>& still_fails);

}  // namespace opennpu
