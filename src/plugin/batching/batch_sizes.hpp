// Evaluates the small tensors that a model computes from its shapes, such as the target of a Reshape. For a dynamic
// batch, two copies of the model give their values at the ends of its range, and the rules here prove what they are at
// every size between.
#pragma once

#include <map>
#include <openvino/core/node.hpp>
#include <optional>

namespace opennpu {

/// The values of a tensor, or nothing if they are not known while compiling.
using KnownValues = std::optional<std::vector<double>>;

/// Evaluates the small tensors that depend only on constants and shapes. One object serves both copies of a model,
/// which must outlive it.
class SizeFolder {
public:
    /// Evaluates the outputs of `node` if it can. Call it for each operation after those that feed it.
    void fold(ov::Node& node);
    KnownValues values(const ov::Output<ov::Node>& tensor) const;

    /// Whether an output is *proportional*: at every batch size up to `items`, each element is a constant or a fixed
    /// multiple of that size. `one` and `many` are the same operation in the copies for one item and for `items`.
    /// `varies` tells which inputs depend on the batch size, and those must be proportional. An operation that has no
    /// rule gives false.
    bool stays_proportional(ov::Node& one, ov::Node& many, std::size_t output, std::int64_t items,
                            const std::vector<bool>& varies) const;

private:
    ov::OutputVector folded_inputs(const ov::Node& node) const;
    /// For each element of a comparison, whether its first input is the lesser.
    KnownValues order_of_inputs(const ov::Node& comparison) const;
    /// Whether an operation's values at the two ends of the batch's range determine those between. They do where each
    /// element is a sum, a product or a quotient of whole multiples of the size, or is monotonic in it.
    bool is_settled_by_its_ends(const ov::Node& one, const ov::Node& many, const std::vector<bool>& varies) const;

    /// The constant that each evaluated tensor came to.
    std::map<ov::Output<ov::Node>, ov::Output<ov::Node>> folded_;
};

}  // namespace opennpu
