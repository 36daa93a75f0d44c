#pragma once

#include "level_zero/wrappers/context.hpp"
#include "plugin/tensors/addressed_tensor.hpp"

namespace opennpu {

/// The object behind an `ov::RemoteContext`, with which an application makes tensors that the device uses in place.
/// Each tensor keeps the driver's context alive. Thread-safe.
class RemoteContext final : public ov::IRemoteContext {
public:
    /// `properties` are defaults for its tensors. Throws `Error` if one is refused.
    RemoteContext(std::shared_ptr<Context> context, ov::AnyMap properties);

    const std::string& get_device_name() const override { return npu_device_name(); }
    const ov::AnyMap& get_property() const override { return properties_; }
    /// Takes the keys MEM_TYPE, TENSOR_TYPE, MEM_HANDLE and FILE_DESCRIPTOR. Memory that is given by its address stays
    /// the application's, and must outlive the tensor.
    ov::SoPtr<ov::IRemoteTensor> create_tensor(const ov::element::Type& type, const ov::Shape& shape,
                                               const ov::AnyMap& properties) override;
    ov::SoPtr<ov::ITensor> create_host_tensor(ov::element::Type type, const ov::Shape& shape) override;

private:
    std::shared_ptr<Context> context_;
    ov::AnyMap defaults_;
    ov::AnyMap properties_;
};

}  // namespace opennpu
