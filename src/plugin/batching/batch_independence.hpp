// Proves that running a batch one item at a time gives the same results as running it whole. The proof is cautious: an
// operation that it has no rule for counts as mixing the items, and the compiler then gets the whole batch.
#pragma once

#include <openvino/core/model.hpp>

namespace opennpu {

/// Whether the shape `many` is the shape `one` with its first axis, and no other, multiplied by `items`.
bool grows_with_batch(const ov::PartialShape& one, const ov::PartialShape& many, std::int64_t items);

/// Takes two copies of a model, reshaped for one item and for `items`. If the batch `is_dynamic`, the proof also covers
/// every size between them. Throws `Error`, naming the operation that may mix the items.
void require_independent_items(const ov::Model& one, const ov::Model& many, std::int64_t items, bool is_dynamic);

}  // namespace opennpu
