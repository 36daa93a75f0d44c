// The small tensors that a model computes from its shapes. For a dynamic batch, two copies of the model show their
// values at the ends of its range, and the rules here prove what they are at every size between.
#pragma once

#include <openvino/core/node.hpp>
#include <optional>
#include <unordered_map>

namespace opennpu {

/// Works out the small tensors that one copy of a model computes from constants and shapes.
class SizeFolder {
public:
    /// Takes each operation after its inputs.
    void fold(ov::Node& node);
    /// Nothing unless that operation was worked out.
    std::optional<std::vector<double>> values(const ov::Node* node) const;
    /// For each element of a comparison that was worked out, whether its first input is the lesser.
    std::optional<std::vector<double>> order_of_inputs(const ov::Node& comparison) const;

private:
    ov::OutputVector folded_inputs(const ov::Node& node) const;

    std::unordered_map<const ov::Node*, ov::Output<ov::Node>> folded_;
};

/// One operation, in the copy for one item and in the copy for `items`.
struct SizeStep {
    const ov::Node& one;
    const ov::Node& many;
    const SizeFolder& small;
    const SizeFolder& large;
    std::int64_t items;
    /// For each input, whether it depends on the batch's size. One that does is known to be proportional.
    std::vector<bool> varies;
};

/// Whether the result is *proportional*: at every batch size up to `items`, each element is a constant, or a fixed
/// multiple of that size. False for any operation that is not known to keep that.
bool stays_proportional(const SizeStep& step);

}  // namespace opennpu
