#pragma once

#include "plugin/infer/port_index.hpp"
#include "plugin/infer/scheduler.hpp"

namespace opennpu {

/// What stands behind an `ov::InferRequest`.
class InferRequest final : public ov::IAsyncInferRequest {
public:
    using PortRef = ov::Output<const ov::Node>;

    /// `ports` belongs to `model`.
    InferRequest(std::shared_ptr<const ov::ICompiledModel> model, std::shared_ptr<Executable> executable,
                 const PortIndex& ports);
    ~InferRequest() override;

    void infer() override;
    void start_async() override;
    void wait() override;
    bool wait_for(const std::chrono::milliseconds& timeout) override;
    /// A device cannot give up a job, so the inference completes as it would have.
    void cancel() override {}
    void set_callback(std::function<void(std::exception_ptr)> callback) override;

    TensorHandle get_tensor(const PortRef& port) const override;
    void set_tensor(const PortRef& port, const TensorHandle& tensor) override;
    std::vector<TensorHandle> get_tensors(const PortRef& port) const override;
    void set_tensors(const PortRef& port, const std::vector<TensorHandle>& tensors) override;
    void check_tensors() const override;
    std::vector<ov::SoPtr<ov::IVariableState>> query_state() const override;
    std::vector<ov::ProfilingInfo> get_profiling_info() const override;

    const std::shared_ptr<const ov::ICompiledModel>& get_compiled_model() const override { return model_; }
    const std::vector<PortRef>& get_inputs() const override { return model_->inputs(); }
    const std::vector<PortRef>& get_outputs() const override { return model_->outputs(); }

private:
    template <class Use>
    decltype(auto) with_port(const PortRef& port, Use use) const;

    std::shared_ptr<const ov::ICompiledModel> model_;
    const PortIndex& ports_;
    std::shared_ptr<Scheduler> scheduler_;
};

}  // namespace opennpu
