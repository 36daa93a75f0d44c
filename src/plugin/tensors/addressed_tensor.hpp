#pragma once

#include "openvino/plugin_abi/openvino_plugin.hpp"

namespace opennpu {

const std::string& npu_device_name();

/// A remote tensor that the host can reach, as is true of all NPU memory. Unlike OpenVINO's own remote tensors it
/// answers `data()`, which NPUW calls on every tensor whose class is not Intel's (openvinotoolkit/openvino,
/// src/plugins/intel_npu/src/plugin/npuw). Must be owned by a `shared_ptr`. For one thread at a time.
class AddressedTensor : public ov::IRemoteTensor {
public:
    virtual std::uint8_t* address() const = 0;
    virtual bool is_read_only() const = 0;

    void* data() final { return data(ov::element::dynamic); }
    const void* data() const final { return address(); }
    void* data(const ov::element::Type& type) final { return const_cast<void*>(std::as_const(*this).data(type)); }
    const void* data(const ov::element::Type& type) const final;
#if OPENNPU_SINCE(2026, 0)
    void* data_rw() final { return data_rw(ov::element::dynamic); }
    void* data_rw(const ov::element::Type& type) final;
#endif

    const std::string& get_device_name() const final { return npu_device_name(); }
    void copy_to(const std::shared_ptr<ov::ITensor>& destination) const final { copy_to(destination, 0, 0, {}); }
    void copy_from(const std::shared_ptr<const ov::ITensor>& source) final { copy_from(source, 0, 0, {}); }
    /// `from` and `to` are offsets in bytes. An empty `region` means the whole tensor.
    void copy_to(const std::shared_ptr<ov::ITensor>& destination, std::size_t from, std::size_t to,
                 const ov::Shape& region) const final;
    void copy_from(const std::shared_ptr<const ov::ITensor>& source, std::size_t from, std::size_t to,
                   const ov::Shape& region) final;
};

/// False for a tensor over constant data, and for one of ours over a file or a read-only import.
bool is_writable(ov::Tensor tensor);

/// Returns a tensor over the same memory that answers `data()`. It is empty for another device's tensor, and for a
/// region of a region.
ov::Tensor with_address(const ov::SoPtr<ov::ITensor>& tensor);

}  // namespace opennpu
