#include "openvino/model/barrier.hpp"

namespace opennpu {

Barrier::Barrier(const ov::Output<ov::Node>& input, Visitor visitor) : Op({input}), visitor_(std::move(visitor)) {
    constructor_validate_and_infer_types();
}

void Barrier::validate_and_infer_types() { set_output_type(0, get_input_element_type(0), get_input_partial_shape(0)); }

std::shared_ptr<ov::Node> Barrier::clone_with_new_inputs(const ov::OutputVector& inputs) const {
    return std::make_shared<Barrier>(inputs.at(0), visitor_);
}

bool Barrier::evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const {
    outputs[0].set_shape(inputs[0].get_shape());
    std::copy_n(static_cast<const std::uint8_t*>(inputs[0].data()), inputs[0].get_byte_size(),
                static_cast<std::uint8_t*>(outputs[0].data()));
    if (visitor_) {
        visitor_(outputs[0]);
    }
    return true;
}

}  // namespace opennpu
