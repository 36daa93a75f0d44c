#include "plugin/tensors/remote_tensor.hpp"

#include <fmt/format.h>

#include <climits>

#include "base/text.hpp"
#include "level_zero/wrappers/foreign_memory.hpp"
#include "openvino/plugin_abi/boundary.hpp"
#include "plugin/tensors/host_tensor.hpp"

namespace opennpu {
namespace {

using ov::intel_npu::MemType;
using ov::intel_npu::TensorType;

constexpr auto kCpuAddress = static_cast<MemType>(3);  // CPU_VA, which 2025.4 does not name.

[[noreturn]] void refuse_request(const std::string& why, const std::string& hint) {
    throw Error("The remote tensor was refused.", why, hint);
}

/// Python has no pointers, and passes a number.
void* handle_in(const ov::Any& value) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return value.is<void*>() ? value.as<void*>() : reinterpret_cast<void*>(value.as<std::int64_t>());
}

ov::Strides dense_strides(ov::element::Type type, const ov::Shape& shape) {
    ov::Strides strides(shape.size(), type.size());
    for (std::size_t axis = shape.size(); axis > 1; --axis) {
        strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
    }
    return strides;
}

}  // namespace

MemoryRequest::MemoryRequest(const ov::AnyMap& properties) {
    for (const auto& [key, value] : properties) {
        try {
            if (key == "MEM_TYPE") {
                kind = value.as<MemType>();
            } else if (key == "TENSOR_TYPE") {
                use = value.as<TensorType>();
            } else if (key == "MEM_HANDLE") {
                handle = handle_in(value);
            } else if (key == "FILE_DESCRIPTOR") {
                file = value.as<ov::intel_npu::FileDescriptor>();
            } else {
                throw Error(fmt::format("{} is not a key of an NPU's remote tensors.", quote(key)), {},
                            "use MEM_TYPE, TENSOR_TYPE, MEM_HANDLE or FILE_DESCRIPTOR.");
            }
        } catch (const ov::Exception& error) {
            throw Error(fmt::format("The value of {} was refused.", key), message_of(error),
                        "use the types of openvino/runtime/intel_npu/remote_properties.hpp.");
        }
    }
}

RemoteTensor::RemoteTensor(std::shared_ptr<Context> context, ov::element::Type type, const ov::Shape& shape,
                           const MemoryRequest& request)
    : context_(std::move(context)),
      type_(type),
      shape_(shape),
      strides_(dense_strides(type_, shape_)),
      kind_(request.kind.value_or(MemType::L0_INTERNAL_BUF)),
      use_(request.use.value_or(kind_ == MemType::MMAPED_FILE ? TensorType::INPUT : TensorType::BINDED)),
      capacity_(tensor_byte_size(type_, shape_)),
      memory_(obtain(request)),
      is_read_only_(kind_ == MemType::MMAPED_FILE || context_->memory().holding({address(), capacity_}).is_read_only),
      properties_{{"MEM_TYPE", kind_}, {"MEM_HANDLE", static_cast<void*>(address())}, {"TENSOR_TYPE", use_}} {}

DeviceAccess RemoteTensor::access() const {
    return use_ == TensorType::INPUT ? DeviceAccess::Reads : DeviceAccess::Writes;
}

Memory::Held RemoteTensor::obtain(const MemoryRequest& request) const {
    Memory& memory = context_->memory();
    if (!request.kind && (request.handle || request.file)) {
        refuse_request("it names memory, but has no MEM_TYPE.", "say what kind of memory that is.");
    }
    if (kind_ == MemType::L0_INTERNAL_BUF) {
        return memory.allocate_shared(capacity_, access(), Memory::Use::Tensor);
    }
    if (kind_ == MemType::MMAPED_FILE) {
        if (!request.file || use_ == TensorType::OUTPUT) {
            refuse_request(
                request.file ? "a file is read-only, and cannot be an output." : "it has no FILE_DESCRIPTOR.",
                "name a file, and use the tensor as an input.");
        }
        return import_file(memory, request.file->_file_path, request.file->_offset_in_bytes, capacity_);
    }
    if (!request.handle) {
        refuse_request("it has no MEM_HANDLE.", "pass an address for CPU_VA, or a file descriptor for SHARED_BUF.");
    }
    if (kind_ == kCpuAddress) {
        return import_address(memory, {static_cast<std::uint8_t*>(*request.handle), capacity_});
    }
    const auto descriptor = reinterpret_cast<std::intptr_t>(*request.handle);
    if (kind_ != MemType::SHARED_BUF || descriptor < 0 || descriptor > INT_MAX) {
        refuse_request("it is no DMA-BUF's file descriptor.", "pass one with SHARED_BUF, or an address with CPU_VA.");
    }
    return memory.import_dma_buf(static_cast<int>(descriptor), capacity_);
}

void RemoteTensor::set_shape(ov::Shape shape) {
    at_boundary([&] {
        ov::Strides strides = dense_strides(type_, shape);
        if (const std::size_t size = tensor_byte_size(type_, shape); size > capacity_) {
            if (kind_ != MemType::L0_INTERNAL_BUF) {
                throw Error(fmt::format("The remote tensor cannot take the shape {}.", shape.to_string()),
                            fmt::format("that needs {} bytes, and it was made over {}.", size, capacity_),
                            "make another over more memory.");
            }
            memory_ = context_->memory().allocate_shared(size, access(), Memory::Use::Tensor);
            capacity_ = size;
            properties_["MEM_HANDLE"] = static_cast<void*>(address());
        }
        shape_ = std::move(shape);
        strides_ = std::move(strides);
    });
}

const ov::Strides& RemoteTensor::get_strides() const {
    OPENVINO_ASSERT(type_.bitwidth() >= 8, "A tensor of ", type_, " has no strides: its elements are not whole bytes.");
    return strides_;
}

}  // namespace opennpu
