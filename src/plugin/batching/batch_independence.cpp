#include "plugin/batching/batch_independence.hpp"

#include <fmt/core.h>

#include <map>
#include <openvino/op/constant.hpp>
#include <openvino/op/util/shape_of_base.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plugin/batching/batch_rules.hpp"
#include "plugin/batching/batch_sizes.hpp"

namespace opennpu {
namespace {

/// The axis in which alone the shapes differ, by that factor.
std::optional<std::size_t> growing_axis(const ov::PartialShape& one, const ov::PartialShape& many, std::int64_t items) {
    if (one.is_dynamic() || many.is_dynamic() || one.size() != many.size()) {
        return std::nullopt;
    }
    ov::Shape small = one.to_shape();
    const ov::Shape large = many.to_shape();
    const std::size_t axis = std::mismatch(small.begin(), small.end(), large.begin()).first - small.begin();
    return axis < small.size() && (small[axis] *= items, small == large) ? std::optional(axis) : std::nullopt;
}

/// Follows the batch from the inputs to the outputs.
class Tracer {
public:
    Tracer(std::int64_t items, bool is_dynamic) : items_(items), is_dynamic_(is_dynamic) {}

    /// Takes the same operation of both copies, each after its inputs. Throws `Error`.
    void follow(ov::Node& one, ov::Node& many) {
        const std::string_view type = many.get_type_name();
        BatchStep step{many, {}, 0, [&](std::size_t input) { return values_at(many, input); }};
        bool takes_items = false;
        bool takes_batch_size = false;
        bool computes_with_batch_size = false;
        for (std::size_t input = 0; input < many.get_input_size(); ++input) {
            const Content& content = contents_.at(many.input_value(input));
            // The shape of mixed items is known only at the two sizes that we see.
            require(content.kind != Content::Mixed || (ov::is_type<ov::op::util::ShapeOfBase>(&many) && !is_dynamic_),
                    *content.origin);
            step.input_axes.push_back(content.kind == Content::Items ? std::optional(content.axis) : std::nullopt);
            takes_items = takes_items || content.kind == Content::Items || content.kind == Content::Mixed;
            takes_batch_size = takes_batch_size || content.kind == Content::BatchSize;
            computes_with_batch_size =
                computes_with_batch_size || (content.kind == Content::BatchSize && !only_gives_a_shape(many, input));
        }
        const auto axis_of = [&](std::size_t output) {
            return growing_axis(one.get_output_partial_shape(output), many.get_output_partial_shape(output), items_);
        };
        // Such as a class token, repeated for each item.
        const bool repeats = type == "Broadcast" && takes_batch_size && !computes_with_batch_size && axis_of(0);
        if (type == "Parameter" || (takes_items && !ov::is_type<ov::op::util::ShapeOfBase>(&many)) || repeats) {
            for (std::size_t output = 0; output < many.get_output_size(); ++output) {
                step.output_axis = axis_of(output).value_or(0);
                const bool is_apart =
                    axis_of(output) && !computes_with_batch_size &&
                    (type == "Parameter" || (has_fixed_inputs(many) && keeps_items_apart(step, output)));
                contents_[many.output(output)] = {is_apart ? Content::Items : Content::Mixed, &many, step.output_axis};
            }
        } else {
            follow_without_items(one, many, takes_items || takes_batch_size);
        }
        if (type == "Result") {
            const Content& content = contents_.at(many.output(0));
            require(content.kind == Content::Items && content.axis == 0, many);
        }
    }

private:
    struct Content {
        /// The same for any batch; computed from its size; the items, along `axis`; or not known to be any of these.
        enum Kind { Fixed, BatchSize, Items, Mixed } kind = Fixed;
        const ov::Node* origin = nullptr;
        std::size_t axis = 0;
    };

    std::optional<std::vector<double>> values_at(ov::Node& many, std::size_t input) {
        return input < many.get_input_size() ? large_.values(many.input_value(input)) : std::nullopt;
    }

    static void require(bool is_sound, const ov::Node& node) {
        if (!is_sound) {
            throw Error(fmt::format("{} ({}) may mix the items of the batch.", quote(node.get_friendly_name()),
                                    node.get_type_name()));
        }
    }

    static bool has_fixed_inputs(const ov::Node& node) {
        const auto inputs = node.inputs();
        return std::all_of(inputs.begin(), inputs.end(),
                           [](const auto& each) { return each.get_partial_shape().is_static(); });
    }

    std::vector<bool> varying_inputs(const ov::Node& many) const {
        std::vector<bool> varies;
        for (const auto& input : many.input_values()) {
            varies.push_back(contents_.at(input).kind != Content::Fixed);
        }
        return varies;
    }

    /// For an output that is computed from shapes.
    Content::Kind kind_of_size(ov::Node& one, ov::Node& many, std::size_t output) const {
        if (is_dynamic_ && !stays_proportional({one, many, small_, large_, items_, varying_inputs(many)}, output)) {
            return Content::Mixed;
        }
        const auto values = large_.values(many.output(output));
        const bool is_same = values && values == small_.values(one.output(output)) &&
                             one.get_output_shape(output) == many.get_output_shape(output);
        return is_same ? Content::Fixed : Content::BatchSize;
    }

    void follow_without_items(ov::Node& one, ov::Node& many, bool may_differ) {
        const bool is_random =
            has_word("Multinomial RandomUniform", many.get_type_name());  // Each run would draw anew.
        if (!is_random) {
            small_.fold(one);
            large_.fold(many);
        }
        for (std::size_t output = 0; output < many.get_output_size(); ++output) {
            Content& content = contents_[many.output(output)] = {is_random ? Content::Mixed : Content::Fixed, &many};
            if (may_differ && !is_random) {
                content.kind = kind_of_size(one, many, output);
            }
        }
    }

    std::int64_t items_;
    bool is_dynamic_;
    std::map<ov::Output<ov::Node>, Content> contents_;
    SizeFolder small_;
    SizeFolder large_;
};

}  // namespace

bool grows_with_batch(const ov::PartialShape& one, const ov::PartialShape& many, std::int64_t items) {
    return items == 1 ? one.is_static() && one.size() > 0 && one == many : growing_axis(one, many, items) == 0U;
}

void require_independent_items(const ov::Model& one, const ov::Model& many, std::int64_t items, bool is_dynamic) {
    const auto small = one.get_ordered_ops();
    const auto large = many.get_ordered_ops();
    Tracer tracer(items, is_dynamic);
    for (std::size_t index = 0; items > 1 && index < large.size(); ++index) {
        tracer.follow(*small.at(index), *large[index]);
    }
}

}  // namespace opennpu
