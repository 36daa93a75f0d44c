#pragma once

#include <chrono>
#include <deque>

#include "plugin/infer/lane.hpp"
#include "plugin/infer/variable_state.hpp"

namespace opennpu {

/// The tensors, states and command lists of one request, and the two halves of an inference. For one thread at a time.
class Inference {
public:
    explicit Inference(std::shared_ptr<Executable> executable);

    const Executable& executable() const { return *executable_; }
    /// Inputs first.
    PortTensor& port(std::size_t index) { return ports_[index]; }
    /// The model's own, without the flags that were added for their initializers.
    const std::vector<std::shared_ptr<VariableState>>& states() const { return own_states_; }

    /// Throws `Error` if the tensors cannot make an inference.
    void check();
    /// Starts a checked inference. `complete` reports a failure.
    void submit() noexcept;
    /// False if the deadline came first; call it again then. If it throws, nothing is left running.
    bool complete(const Deadline& deadline);

    std::vector<ov::ProfilingInfo> profile() const;

private:
    void stage();

    std::shared_ptr<Executable> executable_;
    std::vector<PortTensor> ports_;
    std::vector<std::shared_ptr<VariableState>> states_;
    std::vector<std::shared_ptr<VariableState>> own_states_;
    /// After the memory, so that the lists go first.
    std::vector<std::unique_ptr<Lane>> lanes_;
    std::vector<Binding> bindings_;
    bool is_logged_;
    std::size_t runs_ = 1;
    std::size_t submitted_ = 0;
    std::size_t completed_ = 0;
    std::exception_ptr failure_;
};

}  // namespace opennpu
