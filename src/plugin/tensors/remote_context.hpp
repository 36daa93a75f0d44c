#pragma once

#include "level_zero/wrappers/context.hpp"
#include "openvino/plugin_abi/openvino_plugin.hpp"

namespace opennpu {

/// What an application makes tensors in driver memory with. Thread-safe.
class RemoteContext final : public ov::IRemoteContext {
public:
    /// `properties` are defaults for its tensors. Throws `Error` if one is refused.
    RemoteContext(std::shared_ptr<Context> context, ov::AnyMap properties);

    const std::string& get_device_name() const override;
    const ov::AnyMap& get_property() const override { return properties_; }
    ov::SoPtr<ov::IRemoteTensor> create_tensor(const ov::element::Type& type, const ov::Shape& shape,
                                               const ov::AnyMap& properties) override;
    ov::SoPtr<ov::ITensor> create_host_tensor(ov::element::Type type, const ov::Shape& shape) override;

private:
    std::shared_ptr<Context> context_;
    ov::AnyMap defaults_;
    ov::AnyMap properties_;
};

}  // namespace opennpu
