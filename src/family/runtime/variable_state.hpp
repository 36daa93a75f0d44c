#pragma once

#include "family/runtime/port_tensor.hpp"

namespace opennpu {

/// One state of one request, in one tensor that the graph both reads and writes. It starts at zero. Thread-safe.
class VariableState final : public ov::IVariableState {
public:
    VariableState(const StateArgument& argument, std::shared_ptr<Context> context);

    /// Each of these three throws `ov::Busy` between `stage` and `release`.
    void reset() override;
    /// As in Intel's plugin, the tensor becomes the state, and inferences write to it.
    void set_state(const TensorHandle& state) override;
    TensorHandle get_state() const override;

    Binding stage();
    /// `succeeded` brings the new values to the tensor.
    void release(bool succeeded);

private:
    std::unique_lock<std::mutex> lock_while_idle() const;

    std::shared_ptr<Context> context_;
    PortPlan plan_;
    mutable std::mutex mutex_;
    mutable PortTensor tensor_;
    bool in_use_ = false;
};

}  // namespace opennpu
