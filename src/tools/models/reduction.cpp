#include "tools/models/reduction.hpp"

#include <map>
#include <openvino/op/constant.hpp>

#include "openvino/model/constant_nodes.hpp"

namespace opennpu {
namespace {

/// Copies some operations into a model of their own.
class Excerpt {
public:
    Excerpt(const ov::NodeVector& kept, const NodeSet& constant) : constant_(constant) {
        NodeSet inside;
        for (const auto& node : kept) {
            inside.insert(node.get());
        }
        for (const auto& node : kept) {
            const auto copied = copy(*node);
            if (const auto sink = ov::as_type_ptr<ov::op::Sink>(copied)) {
                sinks_.push_back(sink);
                continue;
            }
            for (const auto& output : node->outputs()) {
                const auto users = output.get_target_inputs();
                if (std::any_of(users.begin(), users.end(),
                                [&](const auto& user) { return !inside.contains(user.get_node()); })) {
                    results_.push_back(std::make_shared<ov::op::v0::Result>(copied->output(output.get_index())));
                }
            }
        }
    }

    std::shared_ptr<ov::Model> model() const {
        return std::make_shared<ov::Model>(results_, sinks_, parameters_, "reduced");
    }

private:
    std::shared_ptr<ov::Node> copy(ov::Node& node) {
        ov::OutputVector inputs;
        for (const auto& input : node.input_values()) {
            inputs.push_back(copy_of(input));
        }
        auto copied = node.clone_with_new_inputs(inputs);
        copied->set_friendly_name(node.get_friendly_name());
        copied->get_rt_info() = node.get_rt_info();
        for (const auto& output : node.outputs()) {
            copies_[output] = copied->output(output.get_index());
        }
        return copied;
    }

    ov::Output<ov::Node> copy_of(const ov::Output<ov::Node>& source) {
        if (const auto known = copies_.find(source); known != copies_.end()) {
            return known->second;
        }
        if (constant_.contains(source.get_node())) {
            return copy(*source.get_node())->output(source.get_index());
        }
        if (source.get_tensor().has_and_set_bound()) {  // OpenVINO has worked out this value from fixed shapes.
            return copies_[source] = std::make_shared<ov::op::v0::Constant>(source.get_tensor().get_lower_value());
        }
        const auto input =
            std::make_shared<ov::op::v0::Parameter>(source.get_element_type(), source.get_partial_shape());
        input->set_friendly_name(source.get_node()->get_friendly_name());
        parameters_.push_back(input);
        return copies_[source] = input;
    }

    const NodeSet& constant_;
    std::map<ov::Output<ov::Node>, ov::Output<ov::Node>> copies_;
    ov::ParameterVector parameters_;
    ov::ResultVector results_;
    ov::SinkVector sinks_;
};

}  // namespace

Reduction reduce_model(const std::shared_ptr<ov::Model>& model,
                       const std::function<bool(const std::shared_ptr<ov::Model>&)>& still_fails) {
    const NodeSet constant = constant_nodes(*model, /*with_shapes=*/false);
    Reduction best{model, model->get_ordered_ops()};
    std::erase_if(best.operations, [&](const auto& node) {
        return constant.contains(node.get()) || ov::is_type<ov::op::v0::Parameter>(node) ||
               ov::is_type<ov::op::v0::Result>(node);
    });
    const auto take_if_it_fails = [&](ov::NodeVector kept) {
        std::shared_ptr<ov::Model> part;
        try {
            part = Excerpt(kept, constant).model();
        } catch (const ov::Exception&) {  // These operations make no valid model by themselves.
            return false;
        }
        const bool fails = !part->get_results().empty() && still_fails(part);
        if (fails) {
            best = {part, std::move(kept)};
        }
        return fails;
    };
    // Delta debugging: try each piece alone, then all but each piece, then smaller pieces.
    for (std::size_t pieces = 2; best.operations.size() > 1;) {
        const ov::NodeVector all = best.operations;
        pieces = std::min(pieces, all.size());
        const auto start = [&](std::size_t piece) { return all.begin() + piece * all.size() / pieces; };
        bool alone = false;
        for (std::size_t piece = pieces; !alone && piece-- > 0;) {
            alone = take_if_it_fails({start(piece), start(piece + 1)});
        }
        bool without = false;
        for (std::size_t piece = 0; !alone && !without && pieces > 2 && piece < pieces; ++piece) {
            ov::NodeVector rest(all.begin(), start(piece));
            rest.insert(rest.end(), start(piece + 1), all.end());
            without = take_if_it_fails(std::move(rest));
        }
        if (!alone && !without && pieces == all.size()) {
            break;
        }
        pieces = alone ? 2 : std::max<std::size_t>(2, without ? pieces - 1 : 2 * pieces);
    }
    return best;
}

}  // namespace opennpu
