#pragma once

#include "level_zero/wrappers/context.hpp"

namespace opennpu {

/// The allocator for an ordinary `ov::Tensor` in driver memory, which an inference uses without a copy. The tensor
/// keeps the context alive, and can grow. Throws `DriverError` if there is no memory.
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

}  // namespace opennpu
