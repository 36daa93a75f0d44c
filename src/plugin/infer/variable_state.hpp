#pragma once

#include "plugin/infer/port_tensor.hpp"

namespace opennpu {

/// One state of one request, in one tensor that the graph both reads and writes. It starts at zero, and
/// the graph applies its initializer. Thread-safe.
class VariableState final : public ov::IVariableState {
public:
    VariableState(const StateArgument& argument, std::shared_ptr<Context> context);

    /// Each of these three throws `ov::Busy` between `stage` and `release`.
    void reset() override;
    /// Copies the values. Only a remote tensor becomes the state, so that inferences write to it.
    void set_state(const TensorHandle& state) override;
    TensorHandle get_state() const override;

    /// For a state with an initializer. While `flag` is zero, the graph reads the initializer in place of the state.
    void use_started_flag(std::shared_ptr<VariableState> flag) { started_flag_ = std::move(flag); }

    /// Marks the state as in use by an inference, and returns where the device finds it.
    Binding stage();
    /// Ends that use. If the inference `succeeded`, its values become the state.
    void release(bool succeeded);

private:
    std::unique_lock<std::mutex> lock_while_idle() const;

    std::shared_ptr<Context> context_;
    PortPlan plan_;
    mutable std::mutex mutex_;
    mutable PortTensor tensor_;
    /// Our own tensor, which `tensor_` has unless a remote one was set.
    const TensorHandle own_ = tensor_.get();
    std::shared_ptr<VariableState> started_flag_;
    bool in_use_ = false;
};

}  // namespace opennpu
