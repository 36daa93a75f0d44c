#include "os/mapped_memory.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace opennpu {

namespace {

MappedPages map_shared(int descriptor, std::uint64_t offset, std::size_t size, int protection) {
    void* const start = mmap(nullptr, size, protection, MAP_SHARED, descriptor, static_cast<off_t>(offset));
    if (start == MAP_FAILED) {
        return nullptr;
    }
    return {static_cast<std::uint8_t*>(start), [size](void* pages) { munmap(pages, size); }};
}

}  // namespace

MappedPages map_to_read(const std::filesystem::path& path, std::uint64_t offset, std::size_t size) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    MappedPages pages = map_shared(file, offset, size, PROT_READ);
    close(file);
    return pages;
}

MappedPages map_to_write(int descriptor, std::size_t size) {
    return map_shared(descriptor, 0, size, PROT_READ | PROT_WRITE);
}

bool is_mapped(MutableBytes pages) { return msync(pages.data(), pages.size(), MS_ASYNC) == 0; }

bool is_writable(std::uint8_t* page) {
    // The kernel adds 0 to the first word, and fails with EFAULT where a write of ours would crash.
    return syscall(SYS_futex, page, FUTEX_WAKE_OP_PRIVATE, 0, nullptr, page,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 ||
           errno != EFAULT;
}

}  // namespace opennpu
