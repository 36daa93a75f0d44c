// The plugin refuses some models before a compiler or a driver sees them, so it keeps the tally too.
#pragma once

#include <openvino/core/model.hpp>
#include <openvino/op/util/multi_subgraph_base.hpp>

#include "base/error.hpp"
#include "formats/tally.hpp"

namespace opennpu {

inline std::size_t operations_with_bodies(const ov::Model& model) {
    std::size_t count = 0;
    for (const auto& node : model.get_ops()) {
        ++count;
        if (const auto outer = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(node)) {
            for (const auto& body : outer->get_functions()) {
                count += operations_with_bodies(*body);
            }
        }
    }
    return count;
}

/// Runs the compile of `model`, or with null an import, and notes how it ends.
template <class Body>
auto tallied(const ov::Model* model, Body body) {
    const Tally tally;
    const std::string name = model != nullptr && tally.is_kept()
                                 ? tally_name(model->get_friendly_name(), operations_with_bodies(*model))
                                 : std::string();
    try {
        auto compiled = body();
        tally.note_acceptance(name);
        return compiled;
    } catch (const std::exception& error) {
        tally.note_refusal(name, Error::from_exception(error).reason());
        throw;
    }
}

}  // namespace opennpu
