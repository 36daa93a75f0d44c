#include <atomic>

#include "support.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)

std::optional<std::size_t> opennpu::testing::allocations_so_far() { return std::nullopt; }

#else

namespace {
std::atomic<std::size_t> allocation_count = 0;
}  // namespace

std::optional<std::size_t> opennpu::testing::allocations_so_far() { return allocation_count; }

// Not inlined, or the compiler takes the pair for a mismatch of new and free.
[[gnu::noinline]] void* operator new(std::size_t size) {
    ++allocation_count;
    void* memory = std::malloc(std::max<std::size_t>(size, 1));
    return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

#endif
