#pragma once

#include <mutex>

#include "formats/identity.hpp"
#include "openvino/plugin_abi/openvino_plugin.hpp"
#include "plugin/properties/config.hpp"

namespace opennpu {

/// A model that NPUW has split. NPUW's own object does all the work; this one encrypts what it exports, and appends
/// an `NpuwSeal`. CACHE_ENCRYPTION_CALLBACKS are kept here, and every other property goes to NPUW. Thread-safe.
class SplitModel final : public ov::ICompiledModel {
public:
    SplitModel(const std::shared_ptr<const ov::IPlugin>& plugin, std::shared_ptr<ov::ICompiledModel> of_npuw,
               ModelIdentity identity, Config config);

    const std::vector<ov::Output<const ov::Node>>& inputs() const override { return of_npuw_->inputs(); }
    const std::vector<ov::Output<const ov::Node>>& outputs() const override { return of_npuw_->outputs(); }
    std::shared_ptr<const ov::Model> get_runtime_model() const override { return of_npuw_->get_runtime_model(); }
    ov::Any get_property(const std::string& key) const override { return of_npuw_->get_property(key); }
    void release_memory() override { of_npuw_->release_memory(); }
    std::shared_ptr<ov::IAsyncInferRequest> create_infer_request() const override;
    void export_model(std::ostream& stream) const override;
    void set_property(const ov::AnyMap& properties) override;

private:
    const std::shared_ptr<ov::ICompiledModel> of_npuw_;
    const ModelIdentity identity_;
    mutable std::mutex mutex_;
    Config config_;
};

}  // namespace opennpu
