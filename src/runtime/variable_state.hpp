#pragma once

#include "runtime/port_tensor.hpp"

namespace opennpu {

/// One state of one request, in driver memory that the graph both reads and writes. It starts at zero.
class VariableState final : public ov::IVariableState {
public:
    VariableState(const StateArgument& argument, Context& context);

    void* address() const { return memory_.get(); }

    void reset() override;
    /// Copies the values.
    void set_state(const TensorHandle& state) override;
    /// The state itself, which the next inference overwrites.
    TensorHandle get_state() const override;

private:
    ov::Tensor view() const;

    std::string label_;
    ov::element::Type type_;
    ov::Shape shape_;
    std::size_t size_;
    std::shared_ptr<std::uint8_t> memory_;
};

}  // namespace opennpu
