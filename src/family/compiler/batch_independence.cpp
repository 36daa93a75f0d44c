#include "family/compiler/batch_independence.hpp"

#include <fmt/format.h>

#include <openvino/core/attribute_visitor.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/util/multi_subgraph_base.hpp>
#include <openvino/op/util/shape_of_base.hpp>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace opennpu {
namespace {

using ov::op::v0::Constant;
using Numbers = std::vector<std::int64_t>;

/// Reads the attribute in which most operations keep their axis.
class AxisFinder final : public ov::AttributeVisitor {
public:
    using ov::AttributeVisitor::on_adapter;
    void on_adapter(const std::string& /*name*/, ov::ValueAccessor<void>& /*value*/) override {}
    void on_adapter(const std::string& name, ov::ValueAccessor<std::int64_t>& value) override {
        if (name == "axis") {
            axes.push_back(value.get());
        }
    }

    Numbers axes;
};

/// Whether an operation could let one item influence another although every shape looks innocent.
bool may_mix_items(ov::Node& node, bool items_are_first_input) {
    const std::string_view type = node.get_type_name();
    const auto numbers_or = [&](std::size_t input, const Numbers& unknown) {
        const auto* constant =
            input < node.get_input_size() ? ov::as_type<Constant>(node.get_input_node_ptr(input)) : nullptr;
        return constant != nullptr && ov::shape_size(constant->get_shape()) > 0 ? constant->cast_vector<std::int64_t>()
                                                                                : unknown;
    };
    constexpr std::array kSuspects{"Reverse", "Scatter",      "SliceScatter", "GatherND", "GatherElements",
                                   "Einsum",  "DFT",          "IDFT",         "RDFT",     "IRDFT",
                                   "ROI",     "SpaceToBatch", "BatchToSpace", "Random",   "Multinomial"};
    if (ov::is_type<ov::op::util::MultiSubGraphOp>(&node) ||
        std::any_of(kSuspects.begin(), kSuspects.end(),
                    [&](const char* suspect) { return type.starts_with(suspect); })) {
        return true;
    }
    const std::size_t rank = node.get_input_partial_shape(0).size();
    if (type == "Slice" || type == "StridedSlice") {
        const Numbers steps = numbers_or(3, {-1});
        return std::any_of(steps.begin(), steps.end(), [](std::int64_t step) { return step < 0; });
    }
    if (type == "Pad") {
        return numbers_or(1, {1})[0] != 0;
    }
    if (type == "Tile") {
        const Numbers repeats = numbers_or(1, Numbers(rank + 1));
        return repeats.size() > rank || (repeats.size() == rank && repeats[0] != 1);
    }
    AxisFinder finder;
    if (type == "CumSum" || type == "MVN" || type == "NormalizeL2" || type == "LRN") {
        finder.axes = numbers_or(1, {0});
    } else if (type == "Roll" || type == "Gather") {
        finder.axes = numbers_or(2, {0});
    } else {
        node.visit_attributes(finder);
    }
    const auto is_batch = [&](std::int64_t axis) { return axis == 0 || axis == -static_cast<std::int64_t>(rank); };
    return items_are_first_input && std::any_of(finder.axes.begin(), finder.axes.end(), is_batch);
}

/// Works out the small tensors that one copy of a model computes from shapes alone.
class SizeFolder {
public:
    /// Null if it cannot.
    const Constant* fold(ov::Node& node) {
        constexpr std::size_t kMostElements = 65536;
        ov::OutputVector inputs = node.input_values();
        for (auto& input : inputs) {
            const auto known = folded_.find(input.get_node());
            input = known != folded_.end() ? known->second : input;
        }
        const ov::PartialShape& shape = node.get_output_partial_shape(0);
        ov::OutputVector outputs(node.get_output_size());
        if (outputs.size() != 1 || shape.is_dynamic() || ov::shape_size(shape.to_shape()) > kMostElements ||
            !node.constant_fold(outputs, inputs)) {
            return nullptr;
        }
        folded_[&node] = outputs[0];
        return ov::as_type<Constant>(outputs[0].get_node());
    }

private:
    std::unordered_map<const ov::Node*, ov::Output<ov::Node>> folded_;
};

class Tracer {
public:
    explicit Tracer(std::int64_t items) : items_(items) {}

    /// Takes the same operation of both copies, each after its inputs.
    bool is_sound(ov::Node& one, ov::Node& many) {
        const std::string_view type = many.get_type_name();
        bool takes_items = type == "Parameter";
        bool takes_sizes = false;
        bool computes_with_batch_size = false;
        for (std::size_t input = 0; input < many.get_input_size(); ++input) {
            const Content content = content_of(many, input);
            const bool only_gives_a_shape =
                input == 1 && (type == "Reshape" || type == "Broadcast" || type == "Interpolate");
            takes_items = takes_items || content == Content::Items;
            takes_sizes = takes_sizes || content == Content::Sizes || content == Content::BatchSize;
            computes_with_batch_size =
                computes_with_batch_size || (content == Content::BatchSize && !only_gives_a_shape);
        }
        // Such as a class token, repeated for each item.
        const bool repeats_for_each_item =
            type == "Broadcast" && !takes_items && !computes_with_batch_size && all_grow(one, many);
        if (ov::is_type<ov::op::util::ShapeOfBase>(&many) || (takes_sizes && !takes_items && !repeats_for_each_item)) {
            const Constant* small = small_.fold(one);
            const Constant* large = large_.fold(many);
            const bool same = small != nullptr && large != nullptr && small->get_shape() == large->get_shape() &&
                              small->cast_vector<double>() == large->cast_vector<double>();
            contents_[&many] = same ? Content::Sizes : Content::BatchSize;
            return type != "Result";
        }
        if (!takes_items && !repeats_for_each_item) {
            return true;
        }
        contents_[&many] = Content::Items;
        return !computes_with_batch_size && all_grow(one, many) &&
               (type == "Parameter" || !may_mix_items(many, content_of(many, 0) == Content::Items));
    }

private:
    enum class Content { Weights, Items, Sizes, BatchSize };

    Content content_of(const ov::Node& node, std::size_t input) const {
        const auto found = contents_.find(node.get_input_node_ptr(input));
        return found == contents_.end() ? Content::Weights : found->second;
    }

    bool all_grow(const ov::Node& one, const ov::Node& many) const {
        for (std::size_t output = 0; output < many.get_output_size(); ++output) {
            if (!grows_with_batch(one.get_output_partial_shape(output), many.get_output_partial_shape(output),
                                  items_)) {
                return false;
            }
        }
        return true;
    }

    std::int64_t items_;
    std::unordered_map<const ov::Node*, Content> contents_;
    SizeFolder small_;
    SizeFolder large_;
};

}  // namespace

bool grows_with_batch(const ov::PartialShape& one, ov::PartialShape many, std::int64_t items) {
    if (one.is_dynamic() || many.is_dynamic() || one.size() == 0 || many.size() == 0 ||
        many[0].get_length() != one[0].get_length() * items) {
        return false;
    }
    many[0] = one[0];
    return many == one;
}

void require_independent_items(const ov::Model& one, const ov::Model& many, std::int64_t items) {
    const auto small = one.get_ordered_ops();
    const auto large = many.get_ordered_ops();
    Tracer tracer(items);
    for (std::size_t index = 0; index < large.size(); ++index) {
        if (!tracer.is_sound(*small.at(index), *large[index])) {
            throw Error(fmt::format("{} may mix the items of the batch.", quote(large[index]->get_friendly_name())));
        }
    }
}

}  // namespace opennpu
