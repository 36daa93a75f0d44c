// The small tensors that a model computes from its shapes. For a dynamic batch, two copies of the model show their
// values at the ends of its range, and the rules here prove what they are at every size between.
#pragma once

#include <map>
#include <openvino/core/node.hpp>
#include <optional>

namespace opennpu {

/// Works out the small tensors that one copy of a model computes from constants and shapes.
class SizeFolder {
public:
    /// Takes each operation after its inputs.
    void fold(ov::Node& node);
    /// Nothing unless that tensor was worked out.
    std::optional<std::vector<double>> values(const ov::Output<ov::Node>& tensor) const;
    /// For each element of a comparison that was worked out, whether its first input is the lesser.
    std::optional<std::vector<double>> order_of_inputs(const ov::Node& comparison) const;

private:
    ov::OutputVector folded_inputs(const ov::Node& node) const;

    std::map<ov::Output<ov::Node>, ov::Output<ov::Node>> folded_;
};

/// One operation, in the copy for one item and in the copy for `items`.
struct SizeStep {
    ov::Node& one;
    ov::Node& many;
    const SizeFolder& small;
    const SizeFolder& large;
    std::int64_t items;
    /// For each input, whether it depends on the batch's size. One that does is known to be proportional.
    std::vector<bool> varies;
};

/// Whether that output is *proportional*: at every batch size up to `items`, each element is a constant, or a fixed
/// multiple of that size. False for any operation that is not known to keep that.
bool stays_proportional(const SizeStep& step, std::size_t output);

}  // namespace opennpu
