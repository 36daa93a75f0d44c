#include "plugin/batching/batch_independence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <openvino/op/util/shape_of_base.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plugin/batching/batch_rules.hpp"

namespace opennpu {
namespace {

/// The axis that is `items` times as long in `many` as in `one`. Nothing if the shapes differ in any other way.
std::optional<std::size_t> growing_axis(const ov::PartialShape& one, const ov::PartialShape& many, std::int64_t items) {
    if (one.is_dynamic() || many.is_dynamic() || one.size() != many.size()) {
        return std::nullopt;
    }
    ov::Shape small = one.to_shape();
    const ov::Shape large = many.to_shape();
    const std::size_t axis = std::mismatch(small.begin(), small.end(), large.begin()).first - small.begin();
    return axis < small.size() && (small[axis] *= items, small == large) ? std::optional(axis) : std::nullopt;
}

/// Walks two copies of a model from the inputs to the outputs, and works out what each tensor holds.
class BatchTracer {
public:
    BatchTracer(std::int64_t items, bool is_dynamic) : items_(items), is_dynamic_(is_dynamic) {}

    /// Takes the same operation of both copies, after the operations that feed it. Throws `Error`.
    void follow(ov::Node& one, ov::Node& many) {
        const std::string_view type = many.get_type_name();
        const bool is_shape_of = ov::is_type<ov::op::util::ShapeOfBase>(&many);
        BatchStep step{many, sizes_};
        std::vector<bool> varies;
        bool takes_items = false;
        bool computes_with_batch_size = false;
        for (std::size_t input = 0; input < many.get_input_size(); ++input) {
            const Content& content = contents_.at(many.input_value(input));
            // Only the shape of a mixed tensor may be used, and we know that only at the two batch sizes that we see.
            require(content.kind != Mixed || (is_shape_of && !is_dynamic_), *content.origin);
            step.input_axes.push_back(content.kind == Items ? std::optional(content.axis) : std::nullopt);
            varies.push_back(content.kind != Fixed);
            takes_items |= content.kind == Items;
            computes_with_batch_size |= content.kind == BatchSize && !only_gives_a_shape(many, input);
        }
        const bool may_differ = std::find(varies.begin(), varies.end(), true) != varies.end();
        const auto axis_of = [&](std::size_t output) {
            return growing_axis(one.get_output_partial_shape(output), many.get_output_partial_shape(output), items_);
        };
        // Broadcasting a constant to the batch size makes items too, as with a transformer's class token.
        const bool repeats = type == "Broadcast" && may_differ && !computes_with_batch_size && axis_of(0);
        if (type == "Parameter" || (takes_items && !is_shape_of) || repeats) {
            for (std::size_t output = 0; output < many.get_output_size(); ++output) {
                step.output_axis = axis_of(output).value_or(0);
                const bool is_apart =
                    axis_of(output) && !computes_with_batch_size &&
                    (type == "Parameter" || (has_fixed_inputs(many) && keeps_items_apart(step, output)));
                contents_[many.output(output)] = {is_apart ? Items : Mixed, &many, step.output_axis};
            }
        } else if (has_word("Multinomial RandomUniform", type)) {  // Each item's run would draw new numbers.
            contents_[many.output(0)] = {Mixed, &many};
        } else {
            follow_sizes(one, many, varies, may_differ);
        }
        if (type == "Result") {
            const Content& content = contents_.at(many.output(0));
            require(content.kind == Items && content.axis == 0, many);
        }
    }

private:
    /// A tensor is the same for any batch (`Fixed`), is computed from the batch's size (`BatchSize`), holds the items
    /// one after another along an axis (`Items`), or is not known to be any of these (`Mixed`).
    enum ContentKind { Fixed, BatchSize, Items, Mixed };

    struct Content {
        ContentKind kind = Fixed;
        /// The operation that an error names.
        const ov::Node* origin = nullptr;
        std::size_t axis = 0;
    };

    /// Records the outputs of an operation that takes no items, and so computes on constants and shapes alone.
    void follow_sizes(ov::Node& one, ov::Node& many, const std::vector<bool>& varies, bool may_differ) {
        sizes_.fold(one);
        sizes_.fold(many);
        for (std::size_t output = 0; output < many.get_output_size(); ++output) {
            contents_[many.output(output)] = {may_differ ? kind_of_size(one, many, output, varies) : Fixed, &many};
        }
    }

    static void require(bool is_sound, const ov::Node& node) {
        if (!is_sound) {
            throw Error(fmt::format("{} ({}) may mix the items of the batch.", quote(node.get_friendly_name()),
                                    node.get_type_name()));
        }
    }

    static bool has_fixed_inputs(const ov::Node& node) {
        return std::ranges::all_of(node.inputs(), [](const auto& in) { return in.get_partial_shape().is_static(); });
    }

    /// Classifies an output that is computed from shapes, by comparing its values in the two copies.
    ContentKind kind_of_size(ov::Node& one, ov::Node& many, std::size_t output, const std::vector<bool>& varies) const {
        if (is_dynamic_ && !sizes_.stays_proportional(one, many, output, items_, varies)) {
            return Mixed;
        }
        const auto values = sizes_.values(many.output(output));
        const bool is_same = values && values == sizes_.values(one.output(output)) &&
                             one.get_output_shape(output) == many.get_output_shape(output);
        return is_same ? Fixed : BatchSize;
    }

    std::int64_t items_;
    bool is_dynamic_;
    std::map<ov::Output<ov::Node>, Content> contents_;
    SizeFolder sizes_;
};

}  // namespace

bool grows_with_batch(const ov::PartialShape& one, const ov::PartialShape& many, std::int64_t items) {
    return items == 1 ? one.is_static() && one.size() > 0 && one == many : growing_axis(one, many, items) == 0U;
}

void require_independent_items(const ov::Model& one, const ov::Model& many, std::int64_t items, bool is_dynamic) {
    const auto small = one.get_ordered_ops();
    const auto large = many.get_ordered_ops();
    BatchTracer tracer(items, is_dynamic);
    for (std::size_t index = 0; items > 1 && index < large.size(); ++index) {
        tracer.follow(*small.at(index), *large[index]);
    }
}

}  // namespace opennpu
