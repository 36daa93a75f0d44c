#include "plugin/tensors/host_tensor.hpp"

namespace opennpu {
namespace {

struct DriverAllocator {
    void* allocate(std::size_t size, std::size_t /*alignment*/) const {
        return context->memory().allocate(size, access, Memory::Purpose::Tensor);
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

}  // namespace opennpu
