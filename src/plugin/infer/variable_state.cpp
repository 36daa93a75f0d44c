#include "plugin/infer/variable_state.hpp"

#include <openvino/runtime/exception.hpp>

#include "base/text.hpp"
#include "openvino/model/ports.hpp"
#include "openvino/plugin_abi/boundary.hpp"
#include "plugin/tensors/addressed_tensor.hpp"

namespace opennpu {

VariableState::VariableState(const StateArgument& argument, std::shared_ptr<Context> context)
    : IVariableState(argument.port.name),
      context_(std::move(context)),
      plan_{.label = "state " + quote(argument.port.name),
            .is_input = true,
            .is_output = true,
            .type = element_type_of(argument.port),
            .shape = largest_shape_of(argument.port),
            .initial_shape = largest_shape_of(argument.port),
            .item_size = largest_byte_size(argument.port)},
      tensor_(plan_, *context_) {
    VariableState::reset();
}

std::unique_lock<std::mutex> VariableState::lock_while_idle() const {
    at_boundary([&] { context_->birthplace().require_here(); });
    std::unique_lock lock(mutex_);
    if (in_use_) {
        ov::Busy::create("Infer Request is busy");
    }
    return lock;
}

void VariableState::reset() {
    const auto lock = lock_while_idle();
    tensor_.check();
    const ov::Tensor state = with_address(tensor_.get());
    ov::Tensor zeros = state.is_continuous() ? state : ov::Tensor(state.get_element_type(), state.get_shape());
    std::fill_n(static_cast<std::uint8_t*>(zeros.data()), plan_.item_size, 0);
    if (!state.is_continuous()) {
        zeros.copy_to(state);
    }
    if (started_flag_) {
        started_flag_->reset();
    }
}

void VariableState::set_state(const TensorHandle& state) {
    const auto lock = lock_while_idle();
    at_boundary([&] {
        if (dynamic_cast<const ov::IRemoteTensor*>(state.object.get()) != nullptr || state.object == own_.object) {
            tensor_.set(state);
        } else {
            tensor_.set_to_copy(state, own_);
        }
        if (started_flag_) {
            *static_cast<float*>(started_flag_->get_state().object->data()) = 1;
        }
    });
}

TensorHandle VariableState::get_state() const {
    const auto lock = lock_while_idle();
    return tensor_.get();
}

Binding VariableState::stage() {
    const std::scoped_lock lock(mutex_);
    tensor_.check();
    const Binding binding = tensor_.stage(1);
    in_use_ = true;
    return binding;
}

void VariableState::release(bool succeeded) {
    const std::scoped_lock lock(mutex_);
    tensor_.end_loan();
    if (std::exchange(in_use_, false) && succeeded) {
        tensor_.collect();
    }
}

}  // namespace opennpu
