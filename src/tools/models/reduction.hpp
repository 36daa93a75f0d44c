#pragma once

#include <functional>
#include <openvino/core/model.hpp>

namespace opennpu {

struct Reduction {
    std::shared_ptr<ov::Model> model;
    /// Those of the original that it keeps, without ports and constants.
    ov::NodeVector operations;
};

/// A part of `model` of which `still_fails` holds, and from which no single operation can be taken. What it cuts away
/// becomes inputs. `still_fails` must hold of `model`.
Reduction reduce_model(const std::shared_ptr<ov::Model>& model,
                       const std::function<bool(const std::shared_ptr<ov::Model>&)>& still_fails);

}  // namespace opennpu
