#include "virtual_npu/engine/weights_as_inputs.hpp"

#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/gather.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/transpose.hpp>

#include "virtual_npu/engine/weight_kernels.hpp"

namespace opennpu::engine {
namespace {

using ov::op::v0::Convert;
using Parameter = std::shared_ptr<ov::op::v0::Parameter>;

/// Takes the weights as bytes, then the row or the indices, then any scales. It gives f32.
class ReadWeights final : public ov::op::Op {
public:
    OPENVINO_OP("ReadWeights", "opennpu");

    enum class Use { Product, Rows };

    ReadWeights(const ov::OutputVector& inputs, Use use, const ov::Shape& result)
        : Op(inputs), use_(use), result_(result) {
        constructor_validate_and_infer_types();
    }

    void validate_and_infer_types() override { set_output_type(0, ov::element::f32, result_); }
    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override {
        return std::make_shared<ReadWeights>(inputs, use_, result_);
    }
    bool has_evaluate() const override { return true; }

    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override {
        const auto* weights = static_cast<const std::uint8_t*>(inputs[0].data());
        const std::span results(outputs[0].data<float>(), outputs[0].get_size());
        if (use_ == Use::Rows) {
            gather(inputs[0], inputs[1], results);
        } else if (inputs.size() == 2) {
            multiply_by_halves(floats_of(inputs[1]), weights, results);
        } else {
            multiply_by_nibbles(floats_of(inputs[1]), weights, floats_of(inputs[2]), results);
        }
        return true;
    }

private:
    static std::span<const float> floats_of(const ov::Tensor& tensor) {
        return {static_cast<const float*>(tensor.data()), tensor.get_size()};
    }

    /// As Gather-8: a negative index counts from the end, and one that is out of range gives zeros.
    void gather(const ov::Tensor& weights, const ov::Tensor& indices, std::span<float> results) const {
        const std::size_t width = result_.back();
        const auto rows = static_cast<std::int64_t>(weights.get_size() / sizeof(ov::float16) / width);
        std::vector<ov::float16> halves(width);
        for (std::size_t position = 0; position < indices.get_size(); ++position) {
            std::int64_t row = static_cast<const std::int32_t*>(indices.data())[position];
            row += row < 0 ? rows : 0;
            std::fill(halves.begin(), halves.end(), 0);
            if (row >= 0 && row < rows) {
                std::copy_n(static_cast<const std::uint8_t*>(weights.data()) + row * width * sizeof(ov::float16),
                            width * sizeof(ov::float16), reinterpret_cast<std::uint8_t*>(halves.data()));
            }
            std::copy(halves.begin(), halves.end(), &results[position * width]);
        }
    }

    Use use_;
    ov::Shape result_;
};

/// The one node that takes `node`'s result, and as that input. Null if there is no such node of that type.
template <class Type>
Type* sole_user(const ov::Node* node, std::size_t input = 0) {
    const auto users = node != nullptr ? node->get_output_target_inputs(0) : std::set<ov::Input<ov::Node>>();
    const bool fits =
        users.size() == 1 && users.begin()->get_index() == input && !users.begin()->get_node()->is_dynamic();
    return fits ? ov::as_type<Type>(users.begin()->get_node()) : nullptr;
}

const ov::Node* past_conversion(const ov::Node* node) {
    const auto* conversion = sole_user<Convert>(node);
    const bool loses_nothing = conversion != nullptr && (conversion->get_destination_type() == ov::element::f32 ||
                                                         conversion->get_destination_type() == ov::element::f16);
    return loses_nothing ? conversion : node;
}

std::vector<std::int64_t> constant_input(const ov::Node& node, std::size_t input) {
    const auto* constant = ov::as_type<ov::op::v0::Constant>(node.get_input_node_ptr(input));
    return constant != nullptr ? constant->cast_vector<std::int64_t>() : std::vector<std::int64_t>();
}

/// The product of one row with the transpose of that matrix. Null for any other use.
ov::op::v0::MatMul* product_with(const ov::Node* matrix) {
    auto* product = sole_user<ov::op::v0::MatMul>(past_conversion(matrix), 1);
    const bool fits = product != nullptr && product->get_transpose_b() && !product->get_transpose_a() &&
                      matrix->get_output_shape(0).size() == 2 &&
                      ov::shape_size(product->get_input_shape(0)) == matrix->get_output_shape(0)[1];
    return fits ? product : nullptr;
}

struct Match {
    ov::Node* replaced = nullptr;
    ReadWeights::Use use = ReadWeights::Use::Product;
    ov::OutputVector operands;
};

Match match_halves(const Parameter& weights) {
    if (auto* rows = sole_user<ov::op::v8::Gather>(past_conversion(weights.get()));
        rows != nullptr && weights->get_shape().size() == 2 &&
        constant_input(*rows, 2) == std::vector<std::int64_t>{0} && rows->get_batch_dims() == 0) {
        return {rows, ReadWeights::Use::Rows, {std::make_shared<Convert>(rows->input_value(1), ov::element::i32)}};
    }
    auto* product = product_with(weights.get());
    return product != nullptr
               ? Match{.replaced = product,
                       .operands = {std::make_shared<Convert>(product->input_value(0), ov::element::f32)}}
               : Match();
}

/// [rows, columns], or [groups, rows, columns of a group], with a scale for each row of that.
Match match_nibbles(const Parameter& weights) {
    ov::Shape shape = weights->get_shape();
    shape.back() = 1;
    const auto* scaled = sole_user<ov::op::v1::Multiply>(past_conversion(weights.get()));
    const ov::Node* matrix = scaled;
    if (shape.size() == 3) {
        const auto* by_row = sole_user<ov::op::v1::Transpose>(scaled);
        matrix = by_row != nullptr && constant_input(*by_row, 1) == std::vector<std::int64_t>{1, 0, 2}
                     ? sole_user<ov::op::v1::Reshape>(by_row)
                     : nullptr;
    }
    auto* product = product_with(matrix);
    if (product == nullptr || scaled->get_input_shape(1) != shape ||
        matrix->get_output_shape(0)[0] != shape[shape.size() - 2]) {
        return {};
    }
    return {.replaced = product,
            .operands = {std::make_shared<Convert>(product->input_value(0), ov::element::f32),
                         std::make_shared<Convert>(scaled->input_value(1), ov::element::f32)}};
}

Match match_weights(const Parameter& input) {
    constexpr std::size_t kFewestWeights = std::size_t{1} << 14U;
    if (input->get_partial_shape().is_dynamic() || input->get_shape().size() < 2 ||
        input->get_shape().back() % kWeightsPerStep != 0 || ov::shape_size(input->get_shape()) < kFewestWeights) {
        return {};
    }
    if (input->get_element_type() == ov::element::f16) {
        return match_halves(input);
    }
    return input->get_element_type() == ov::element::i4 ? match_nibbles(input) : Match();
}

}  // namespace

void read_weights_in_place(ov::Model& model) {
    for (std::size_t index = 0; has_weight_kernels() && index < model.get_parameters().size(); ++index) {
        const Parameter input = model.get_parameters()[index];
        Match match = match_weights(input);
        if (match.replaced == nullptr) {
            continue;
        }
        const auto bytes =
            std::make_shared<ov::op::v0::Parameter>(ov::element::u8, ov::Shape{input->get_output_tensor(0).size()});
        match.operands.insert(match.operands.begin(), bytes);
        const auto reading =
            std::make_shared<ReadWeights>(match.operands, match.use, match.replaced->get_output_shape(0));
        reading->set_friendly_name(match.replaced->get_friendly_name());
        const auto result = std::make_shared<Convert>(reading, match.replaced->get_output_element_type(0));
        result->set_friendly_name(reading->get_friendly_name());  // The CPU plugin may drop it, and keep its name.
        for (auto user : match.replaced->get_output_target_inputs(0)) {
            user.replace_source_output(result);
        }
        model.replace_parameter(index, bytes);
    }
}

}  // namespace opennpu::engine
