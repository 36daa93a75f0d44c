#include "plugin/tensors/host_tensor.hpp"

#include <fmt/format.h>

namespace opennpu {
namespace {

struct DriverAllocator {
    void* allocate(std::size_t size, std::size_t /*alignment*/) const {
        return context->memory().allocate(size, access, Memory::Use::Tensor);
    }
    void deallocate(void* memory, std::size_t /*size*/, std::size_t /*alignment*/) const noexcept {
        context->memory().free(memory);
    }
    bool is_equal(const DriverAllocator& other) const { return context == other.context; }

    std::shared_ptr<Context> context;
    DeviceAccess access;
};

}  // namespace

ov::Tensor host_tensor(std::shared_ptr<Context> context, ov::element::Type type, const ov::Shape& shape,
                       DeviceAccess access) {
    return {type, shape, DriverAllocator{std::move(context), access}};
}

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

}  // namespace opennpu
