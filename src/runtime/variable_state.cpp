#include "runtime/variable_state.hpp"

#include "base/text.hpp"
#include "model/ports.hpp"

namespace opennpu {

VariableState::VariableState(const StateArgument& argument, Context& context)
    : IVariableState(argument.port.name),
      label_("state " + quote(argument.port.name)),
      type_(element_type_of(argument.port)),
      shape_(largest_shape_of(argument.port)),
      size_(largest_byte_size(argument.port)),
      memory_(context.allocate_shared(size_, /*host_only_writes=*/false)) {
    VariableState::reset();
}

ov::Tensor VariableState::view() const { return {ov::Tensor(type_, shape_, memory_.get()), memory_}; }

void VariableState::reset() { std::fill_n(memory_.get(), size_, 0); }

void VariableState::set_state(const TensorHandle& state) {
    const ov::Tensor given = state.object ? ov::make_tensor(state) : ov::Tensor();
    require_tensor(given, label_, type_, shape_);
    if (given.data() != memory_.get()) {
        given.copy_to(view());
    }
}

TensorHandle VariableState::get_state() const { return ov::get_tensor_impl(view()); }

}  // namespace opennpu
