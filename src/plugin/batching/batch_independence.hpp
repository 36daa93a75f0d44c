// The proof that running a batch one item at a time gives what the model would. Without one, the compiler gets the
// batch.
#pragma once

#include <openvino/core/model.hpp>

namespace opennpu {

/// Whether a tensor is `items` of what it is for one item, one after another.
bool grows_with_batch(const ov::PartialShape& one, const ov::PartialShape& many, std::int64_t items);

/// Takes two copies of a model, reshaped for one item and for `items`. If the batch `is_dynamic`, the proof is for
/// every size between them too. Throws `Error`, naming the doubtful operation.
void require_independent_items(const ov::Model& one, const ov::Model& many, std::int64_t items, bool is_dynamic);

}  // namespace opennpu
