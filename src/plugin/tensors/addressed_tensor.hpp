#pragma once

#include "openvino/plugin_abi/openvino_plugin.hpp"

namespace opennpu {

/// A remote tensor that the host can reach, as every one of an NPU's is. Unlike OpenVINO's own it answers `data()`,
/// which NPUW calls on any class that it does not know.
class AddressedTensor : public ov::IRemoteTensor {
public:
    virtual std::uint8_t* address() const = 0;
    virtual bool is_read_only() const = 0;

    void* data() final { return data(ov::element::dynamic); }
    const void* data() const final { return address(); }
    void* data(const ov::element::Type& type) final;
    const void* data(const ov::element::Type& type) const final;
#if OPENNPU_SINCE(2026, 0)
    void* data_rw() final { return data_rw(ov::element::dynamic); }
    void* data_rw(const ov::element::Type& type) final;
#endif

    const std::string& get_device_name() const final;
    void copy_to(const std::shared_ptr<ov::ITensor>& destination) const final;
    void copy_from(const std::shared_ptr<const ov::ITensor>& source) final;
    void copy_to(const std::shared_ptr<ov::ITensor>& destination, std::size_t from, std::size_t to,
                 const ov::Shape& region) const final;
    void copy_from(const std::shared_ptr<const ov::ITensor>& source, std::size_t from, std::size_t to,
                   const ov::Shape& region) final;
};

const std::string& npu_device_name();

bool is_writable(ov::Tensor tensor);

/// The same data in a tensor that answers `data()`. Empty for another device's tensor, and for a region of a region.
ov::Tensor with_address(const ov::SoPtr<ov::ITensor>& tensor);

}  // namespace opennpu
