#include "plugin/tensors/remote_context.hpp"

#include "openvino/plugin_abi/boundary.hpp"
#include "plugin/tensors/host_tensor.hpp"
#include "plugin/tensors/remote_tensor.hpp"

namespace opennpu {

RemoteContext::RemoteContext(std::shared_ptr<Context> context, ov::AnyMap properties)
    : context_(std::move(context)),
      defaults_(std::move(properties)),
      properties_{{"L0_CONTEXT", static_cast<void*>(context_->handle())}} {
    if (const auto given = defaults_.extract("L0_CONTEXT"); given && given.mapped() != properties_["L0_CONTEXT"]) {
        throw Error("The remote context was refused.", "its L0_CONTEXT is not the plugin's own.",
                    "leave it out, and share memory by address or as a DMA-BUF.");
    }
    static_cast<void>(MemoryRequest(defaults_));
}

const std::string& RemoteContext::get_device_name() const { return npu_device_name(); }

ov::SoPtr<ov::IRemoteTensor> RemoteContext::create_tensor(const ov::element::Type& type, const ov::Shape& shape,
                                                          const ov::AnyMap& properties) {
    return at_boundary([&]() -> std::shared_ptr<ov::IRemoteTensor> {
        ov::AnyMap merged = properties;
        merged.insert(defaults_.begin(), defaults_.end());
        return std::make_shared<RemoteTensor>(context_, type, shape, MemoryRequest(merged));
    });
}

ov::SoPtr<ov::ITensor> RemoteContext::create_host_tensor(ov::element::Type type, const ov::Shape& shape) {
    return at_boundary([&] {
        static_cast<void>(tensor_byte_size(type, shape));
        return ov::get_tensor_impl(host_tensor(context_, type, shape, DeviceAccess::Writes));
    });
}

}  // namespace opennpu
