#pragma once

#include "formats/container.hpp"
#include "openvino/plugin_abi/openvino_plugin.hpp"
#include "plugin/infer/executable.hpp"
#include "plugin/infer/port_index.hpp"
#include "plugin/properties/compiled_model_property_manager.hpp"

namespace opennpu {

/// All that a compile or an import hands to a compiled model.
struct ModelParcel {
    Settings settings;
    Artifact artifact;
    /// A model with the application's ports. It is not kept.
    std::shared_ptr<const ov::Model> ports;
    /// What an export writes beside the payload.
    Metadata metadata;
    Provenance provenance;
    /// Null after an import.
    const CompilerAdapter* compiler = nullptr;
    /// Null unless the model is weightless and can run on the device that is here.
    std::shared_ptr<InitGraphs> inits;
    /// OPENNPU_BUNDLE_MEMBER. Empty unless the model came from a bundle.
    std::string bundle_member;
    /// Set if the payloads are not to be kept in memory. An export then calls this for them, and it may throw `Error`.
    std::function<Artifact()> read_payloads_again;
};

/// The result of a compile or an import. One that was compiled for another platform can be exported, but creates no
/// request. Thread-safe; every `Error` leaves it as an `ov::Exception`.
class CompiledModel final : public ov::ICompiledModel {
public:
    CompiledModel(const std::shared_ptr<const ov::IPlugin>& plugin, ModelParcel parcel);

    std::shared_ptr<ov::IAsyncInferRequest> create_infer_request() const override;
    void export_model(std::ostream& stream) const override;
    std::shared_ptr<const ov::Model> get_runtime_model() const override;
    void set_property(const ov::AnyMap& properties) override;
    ov::Any get_property(const std::string& key) const override;
    void release_memory() override;

private:
    /// Throws `Error` in a forked child, which cannot use its parent's graph.
    void require_own_graph() const;

    Artifact artifact_;
    std::function<Artifact()> read_payloads_again_;
    Metadata metadata_;
    Provenance provenance_;
    /// Null if the model is for another machine.
    std::shared_ptr<Executable> executable_;
    PortIndex port_index_;
    CompiledModelPropertyManager properties_;
};

}  // namespace opennpu
