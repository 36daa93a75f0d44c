#pragma once

#include <openvino/runtime/intel_npu/remote_properties.hpp>
#include <optional>

#include "level_zero/wrappers/context.hpp"
#include "plugin/tensors/addressed_tensor.hpp"

namespace opennpu {

/// What the keys of `create_tensor` ask for.
struct MemoryRequest {
    /// Throws `Error` for a key that it does not know, or a value of the wrong type.
    explicit MemoryRequest(const ov::AnyMap& properties);

    std::optional<ov::intel_npu::MemType> kind;
    std::optional<ov::intel_npu::TensorType> use;
    std::optional<void*> handle;
    std::optional<ov::intel_npu::FileDescriptor> file;
};

class RemoteTensor final : public AddressedTensor {
public:
    /// Throws `Error`.
    RemoteTensor(std::shared_ptr<Context> context, ov::element::Type type, const ov::Shape& shape,
                 const MemoryRequest& request);

    std::uint8_t* address() const override { return memory_.get(); }
    bool is_read_only() const override { return is_read_only_; }

    /// Only the driver's own memory can grow, which loses its contents. A refusal changes nothing.
    void set_shape(ov::Shape shape) override;
    const ov::element::Type& get_element_type() const override { return type_; }
    const ov::Shape& get_shape() const override { return shape_; }
    const ov::Strides& get_strides() const override;
    const ov::AnyMap& get_properties() const override { return properties_; }

private:
    Memory::Held obtain(const MemoryRequest& request) const;
    DeviceAccess access() const;

    std::shared_ptr<Context> context_;
    ov::element::Type type_;
    ov::Shape shape_;
    ov::Strides strides_;
    ov::intel_npu::MemType kind_;
    ov::intel_npu::TensorType use_;
    std::size_t capacity_;
    Memory::Held memory_;
    bool is_read_only_;
    ov::AnyMap properties_;
};

}  // namespace opennpu
