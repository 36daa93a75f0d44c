#include "plugin/npuw/split_model.hpp"

#include <sstream>

#include "base/checksum.hpp"
#include "formats/npuw_seal.hpp"
#include "openvino/plugin_abi/boundary.hpp"
#include "plugin/import_export/export.hpp"

namespace opennpu {
namespace {

/// Passes every call on to NPUW's request, except `get_compiled_model`. That must give the `SplitModel`, since an
/// export through NPUW's own object would not be encrypted.
class SplitRequest final : public ov::IAsyncInferRequest {
public:
    using PortList = std::vector<ov::Output<const ov::Node>>;
    using PortOfModel = ov::Output<const ov::Node>;
    using Handle = ov::SoPtr<ov::ITensor>;

    SplitRequest(std::shared_ptr<const ov::ICompiledModel> model, std::shared_ptr<ov::IAsyncInferRequest> of_npuw)
        : IAsyncInferRequest(nullptr, nullptr, nullptr), model_(std::move(model)), of_npuw_(std::move(of_npuw)) {}

    const std::shared_ptr<const ov::ICompiledModel>& get_compiled_model() const override { return model_; }

    void infer() override { of_npuw_->infer(); }
    void start_async() override { of_npuw_->start_async(); }
    void wait() override { of_npuw_->wait(); }
    bool wait_for(const std::chrono::milliseconds& timeout) override { return of_npuw_->wait_for(timeout); }
    void cancel() override { of_npuw_->cancel(); }
    void set_callback(std::function<void(std::exception_ptr)> callback) override {
        of_npuw_->set_callback(std::move(callback));
    }
    std::vector<ov::ProfilingInfo> get_profiling_info() const override { return of_npuw_->get_profiling_info(); }
    Handle get_tensor(const PortOfModel& port) const override { return of_npuw_->get_tensor(port); }
    void set_tensor(const PortOfModel& port, const Handle& tensor) override { of_npuw_->set_tensor(port, tensor); }
    std::vector<Handle> get_tensors(const PortOfModel& port) const override { return of_npuw_->get_tensors(port); }
    void set_tensors(const PortOfModel& port, const std::vector<Handle>& tensors) override {
        of_npuw_->set_tensors(port, tensors);
    }
    std::vector<ov::SoPtr<ov::IVariableState>> query_state() const override { return of_npuw_->query_state(); }
    const PortList& get_inputs() const override { return of_npuw_->get_inputs(); }
    const PortList& get_outputs() const override { return of_npuw_->get_outputs(); }
    void check_tensors() const override { of_npuw_->check_tensors(); }

private:
    const std::shared_ptr<const ov::ICompiledModel> model_;
    const std::shared_ptr<ov::IAsyncInferRequest> of_npuw_;
};

}  // namespace

SplitModel::SplitModel(const std::shared_ptr<const ov::IPlugin>& plugin, std::shared_ptr<ov::ICompiledModel> of_npuw,
                       ModelIdentity identity, Config config)
    : ICompiledModel(nullptr, plugin, nullptr, nullptr),
      of_npuw_(std::move(of_npuw)),
      identity_(std::move(identity)),
      config_(std::move(config)) {}

std::shared_ptr<ov::IAsyncInferRequest> SplitModel::create_infer_request() const {
    return std::make_shared<SplitRequest>(shared_from_this(), of_npuw_->create_infer_request());
}

void SplitModel::export_model(std::ostream& stream) const {
    at_boundary([&] {
        std::unique_lock lock(mutex_);
        const Config config = config_;
        lock.unlock();
        std::stringstream whole;  // NPUW goes back to fill in sizes, so its bytes are known only at the end.
        {
            const SealedExport sealed;
            of_npuw_->export_model(whole);
        }
        if (!whole) {
            throw std::bad_alloc();
        }
        const std::string body = encrypts(config) ? encrypted(std::move(whole).str(), config) : std::move(whole).str();
        const std::string seal = NpuwSeal{body.size(), checksum(as_bytes(body)), encrypts(config), identity_}.bytes();
        write_export(stream, {{as_bytes(body)}, {as_bytes(seal)}});
    });
}

void SplitModel::set_property(const ov::AnyMap& properties) {
    at_boundary([&] {
        ov::AnyMap others = properties;
        ov::AnyMap ours;
        ours.insert(others.extract("CACHE_ENCRYPTION_CALLBACKS"));
        const std::scoped_lock lock(mutex_);
        Config next = config_.with(ours, Origin::SetProperty);
        if (!others.empty()) {
            of_npuw_->set_property(others);
        }
        config_ = std::move(next);
    });
}

}  // namespace opennpu
