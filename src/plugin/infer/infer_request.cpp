#include "plugin/infer/infer_request.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "openvino/model/ports.hpp"
#include "openvino/plugin_abi/boundary.hpp"

namespace opennpu {

InferRequest::InferRequest(std::shared_ptr<const ov::ICompiledModel> model, std::shared_ptr<Executable> executable,
                           const PortIndex& ports)
    : IAsyncInferRequest(nullptr, nullptr, nullptr),
      model_(std::move(model)),
      ports_(ports),
      scheduler_(std::make_shared<Scheduler>(std::move(executable))) {}

InferRequest::~InferRequest() { scheduler_->close(); }

void InferRequest::infer() {
    at_boundary([&] { scheduler_->run(); });
}

void InferRequest::start_async() {
    at_boundary([&] { scheduler_->start(); });
}

void InferRequest::wait() { scheduler_->wait(std::nullopt); }

bool InferRequest::wait_for(const std::chrono::milliseconds& timeout) {
    constexpr std::chrono::milliseconds kLongest = std::chrono::hours(24 * 365);  // Longer ones overflow the clock.
    OPENVINO_ASSERT(timeout.count() >= 0, "The timeout cannot be negative.");
    return scheduler_->wait(std::chrono::steady_clock::now() + std::min(timeout, kLongest));
}

void InferRequest::set_callback(std::function<void(std::exception_ptr)> callback) {
    at_boundary([&] { scheduler_->set_callback(std::move(callback)); });
}

template <class Use>
decltype(auto) InferRequest::with_port(const PortRef& port, Use use) const {
    return at_boundary([&] {
        const std::size_t index = ports_.position_of(port);
        return scheduler_->when_idle([&](Inference& inference) { return use(inference.port(index)); });
    });
}

TensorHandle InferRequest::get_tensor(const PortRef& port) const {
    return with_port(port, [](PortTensor& slot) { return slot.get(); });
}

void InferRequest::set_tensor(const PortRef& port, const TensorHandle& tensor) {
    with_port(port, [&](PortTensor& slot) { slot.set(tensor); });
}

std::vector<TensorHandle> InferRequest::get_tensors(const PortRef& port) const {
    return with_port(port, [](const PortTensor& slot) { return slot.items(); });
}

void InferRequest::set_tensors(const PortRef& port, const std::vector<TensorHandle>& tensors) {
    with_port(port, [&](PortTensor& slot) { slot.set_items(tensors); });
}

void InferRequest::check_tensors() const {
    at_boundary([&] { scheduler_->when_idle([](Inference& inference) { inference.check(); }); });
}

std::vector<ov::SoPtr<ov::IVariableState>> InferRequest::query_state() const {
    return scheduler_->when_idle([](const Inference& inference) {
        std::vector<ov::SoPtr<ov::IVariableState>> states;
        for (const auto& state : inference.states()) {
            states.emplace_back(state);
        }
        return states;
    });
}

std::vector<ov::ProfilingInfo> InferRequest::get_profiling_info() const {
    return at_boundary(
        [&] { return scheduler_->when_idle([](const Inference& inference) { return inference.profile(); }); });
}

}  // namespace opennpu
