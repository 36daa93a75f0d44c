#include "plugin/tensors/remote_context.hpp"

#include <fmt/format.h>

#include <climits>
#include <openvino/runtime/intel_npu/remote_properties.hpp>

#include "base/text.hpp"
#include "openvino/plugin_abi/boundary.hpp"
#include "plugin/tensors/driver_allocator.hpp"

namespace opennpu {
namespace {

using ov::intel_npu::MemType;
using ov::intel_npu::TensorType;

constexpr auto kCpuAddress = static_cast<MemType>(3);  // CPU_VA, which 2025.4 does not name.

[[noreturn]] void refuse_request(const std::string& why, const std::string& hint) {
    throw Error("The remote tensor was refused.", why, hint);
}

/// MEM_HANDLE is a pointer in C++, and a number in Python, which has no pointers.
void* handle_in(const ov::Any& value) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return value.is<void*>() ? value.as<void*>() : reinterpret_cast<void*>(value.as<std::int64_t>());
}

/// Throws `Error` for a type that no NPU takes, or a size that overflows.
std::size_t tensor_byte_size(ov::element::Type type, const ov::Shape& shape) {
    if (type.is_dynamic() || type == ov::element::string) {
        throw Error(fmt::format("An NPU has no tensors of the type {}.", type.get_type_name()), {},
                    "use a type of numbers.");
    }
    std::size_t bits = std::count(shape.begin(), shape.end(), 0) == 0 ? type.bitwidth() : 0;
    for (const std::size_t size : shape) {
        if (__builtin_mul_overflow(bits, size, &bits)) {
            throw Error(fmt::format("A tensor cannot have the shape {}.", shape.to_string()),
                        "no machine has that much memory.", "check the shape.");
        }
    }
    return bits / 8 + (bits % 8 != 0 ? 1 : 0);
}

ov::Strides dense_strides(ov::element::Type type, const ov::Shape& shape) {
    ov::Strides strides(shape.size(), type.size());
    for (std::size_t axis = shape.size(); axis > 1; --axis) {
        strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
    }
    return strides;
}

/// What the keys of `create_tensor` ask for.
struct MemoryRequest {
    /// Throws `Error` for a key that it does not know, or a value of the wrong type.
    explicit MemoryRequest(const ov::AnyMap& properties) {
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

    std::optional<MemType> kind;
    std::optional<TensorType> use;
    std::optional<void*> handle;
    std::optional<ov::intel_npu::FileDescriptor> file;
};

/// A tensor in memory that the driver has allocated, or has imported from an address, a file or a DMA-BUF.
class RemoteTensor final : public AddressedTensor {
public:
    RemoteTensor(std::shared_ptr<Context> context, ov::element::Type type, const ov::Shape& shape,
                 const MemoryRequest& request)
        : context_(std::move(context)),
          type_(type),
          shape_(shape),
          strides_(dense_strides(type_, shape_)),
          kind_(request.kind.value_or(MemType::L0_INTERNAL_BUF)),
          use_(request.use.value_or(kind_ == MemType::MMAPED_FILE ? TensorType::INPUT : TensorType::BINDED)),
          capacity_(tensor_byte_size(type_, shape_)),
          memory_(obtain(request)),
          is_read_only_(kind_ == MemType::MMAPED_FILE ||
                        context_->memory().holding({address(), capacity_}).is_read_only),
          properties_{{"MEM_TYPE", kind_}, {"MEM_HANDLE", static_cast<void*>(address())}, {"TENSOR_TYPE", use_}} {}

    std::uint8_t* address() const override { return memory_.get(); }
    bool is_read_only() const override { return is_read_only_; }
    const ov::element::Type& get_element_type() const override { return type_; }
    const ov::Shape& get_shape() const override { return shape_; }
    const ov::AnyMap& get_properties() const override { return properties_; }

    const ov::Strides& get_strides() const override {
        OPENVINO_ASSERT(type_.bitwidth() >= 8, "A tensor of ", type_,
                        " has no strides: its elements are not whole bytes.");
        return strides_;
    }

    /// Only memory that the driver allocated can grow, and it then loses its contents. A refusal changes nothing.
    void set_shape(ov::Shape shape) override {
        at_boundary([&] {
            ov::Strides strides = dense_strides(type_, shape);
            if (const std::size_t size = tensor_byte_size(type_, shape); size > capacity_) {
                if (kind_ != MemType::L0_INTERNAL_BUF) {
                    throw Error(fmt::format("The remote tensor cannot take the shape {}.", shape.to_string()),
                                fmt::format("that needs {} bytes, and it was made over {}.", size, capacity_),
                                "make another over more memory.");
                }
                memory_ = context_->memory().allocate_shared(size, access(), Memory::Purpose::Tensor);
                capacity_ = size;
                properties_["MEM_HANDLE"] = static_cast<void*>(address());
            }
            shape_ = std::move(shape);
            strides_ = std::move(strides);
        });
    }

private:
    DeviceAccess access() const { return use_ == TensorType::INPUT ? DeviceAccess::Reads : DeviceAccess::Writes; }

    Memory::Held obtain(const MemoryRequest& request) const {
        Memory& memory = context_->memory();
        if (!request.kind && (request.handle || request.file)) {
            refuse_request("it names memory, but has no MEM_TYPE.", "say what kind of memory that is.");
        }
        if (kind_ == MemType::L0_INTERNAL_BUF) {
            return memory.allocate_shared(capacity_, access(), Memory::Purpose::Tensor);
        }
        if (kind_ == MemType::MMAPED_FILE) {
            if (!request.file || use_ == TensorType::OUTPUT) {
                refuse_request(
                    request.file ? "a file is read-only, and cannot be an output." : "it has no FILE_DESCRIPTOR.",
                    "name a file, and use the tensor as an input.");
            }
            return memory.import_file(request.file->_file_path, request.file->_offset_in_bytes, capacity_);
        }
        if (!request.handle) {
            refuse_request("it has no MEM_HANDLE.", "pass an address for CPU_VA, or a file descriptor for SHARED_BUF.");
        }
        if (kind_ == kCpuAddress) {
            return memory.import_address({static_cast<std::uint8_t*>(*request.handle), capacity_});
        }
        const auto descriptor = reinterpret_cast<std::intptr_t>(*request.handle);
        if (kind_ != MemType::SHARED_BUF || descriptor < 0 || descriptor > INT_MAX) {
            refuse_request("it is no DMA-BUF's file descriptor.",
                           "pass one with SHARED_BUF, or an address with CPU_VA.");
        }
        return memory.import_dma_buf(static_cast<int>(descriptor), capacity_);
    }

    std::shared_ptr<Context> context_;
    ov::element::Type type_;
    ov::Shape shape_;
    ov::Strides strides_;
    MemType kind_;
    TensorType use_;
    std::size_t capacity_;
    Memory::Held memory_;
    bool is_read_only_;
    ov::AnyMap properties_;
};

}  // namespace

RemoteContext::RemoteContext(std::shared_ptr<Context> context, ov::AnyMap properties)
    : context_(std::move(context)),
      defaults_(std::move(properties)),
      properties_{{"L0_CONTEXT", static_cast<void*>(context_->handle())}} {
    if (const auto given = defaults_.extract("L0_CONTEXT"); given && given.mapped() != properties_["L0_CONTEXT"]) {
        throw Error("The remote context was refused.", "its L0_CONTEXT is not the plugin's own.",
                    "leave it out, and share memory by address or as a DMA-BUF.");
    }
    // Bad defaults are refused now, and not at the first tensor.
    static_cast<void>(MemoryRequest(defaults_));
}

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
        return ov::get_tensor_impl(ov::Tensor(type, shape, DriverAllocator{context_, DeviceAccess::Writes}));
    });
}

}  // namespace opennpu
