#include "family/runtime/infer_request.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "family/model/boundary.hpp"
#include "family/model/ports.hpp"

namespace opennpu {

InferRequest::InferRequest(std::shared_ptr<const ov::ICompiledModel> model, std::shared_ptr<Executable> executable)
    : IAsyncInferRequest(nullptr, nullptr, nullptr),
      model_(std::move(model)),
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

std::size_t InferRequest::index_of(const PortRef& port) const {
    const auto& inputs = get_inputs();
    const auto& outputs = get_outputs();
    const auto search = [&](const std::vector<PortRef>& ports, auto matches) {
        const auto found = std::find_if(ports.begin(), ports.end(), matches);
        const std::size_t first = &ports == &inputs ? 0 : inputs.size();
        return found == ports.end() ? std::nullopt : std::optional<std::size_t>(first + (found - ports.begin()));
    };
    const ov::Node* const node = port.get_node();
    const auto same_node = [&](const PortRef& ours) { return ours.get_node() == node; };
    auto index = search(inputs, same_node);
    index = index ? index : search(outputs, same_node);
    if (index) {
        return *index;
    }
    const auto& side = ov::is_type<ov::op::v0::Parameter>(node) ? inputs : outputs;
    const auto same_names = [&](const PortRef& ours) {
        return ours.get_node()->get_friendly_name() == node->get_friendly_name() &&
               ours.get_names() == port.get_names();
    };
    const auto shares_a_name = [&](const PortRef& ours) {
        return std::any_of(port.get_names().begin(), port.get_names().end(),
                           [&](const auto& name) { return ours.get_names().contains(name); });
    };
    index = search(side, same_names);
    index = index ? index : search(side, shares_a_name);
    if (!index) {
        throw Error(fmt::format("The model has no port {}.", quote(describe_port(port).label())), {},
                    "take ports from the compiled model.");
    }
    return *index;
}

template <class Use>
decltype(auto) InferRequest::with_port(const PortRef& port, Use use) const {
    return at_boundary([&] {
        const std::size_t index = index_of(port);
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
