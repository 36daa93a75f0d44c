#include "os/shared_block.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/text.hpp"
#include "os/file_system.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {

SharedBlock::SharedBlock(std::size_t size) : size_(size) {
    if (size > largest_file_size()) {
        throw Error("The virtual NPU cannot allocate memory.",
                    "it needs a file in memory of " + human_size(size) + ", which `ulimit -f` forbids.",
                    "raise that limit.");
    }
    file_ = FileDescriptor::memory_file("opennpu-memory");
    if (ftruncate(file_.number(), static_cast<off_t>(size)) != 0) {
        throw std::bad_alloc();
    }
    map(file_);
    const auto make_private = [](const void* subject) {
        const auto& self = *static_cast<const SharedBlock*>(subject);
        static_cast<void>(mmap(self.data_, self.size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
                               self.file_.number(), 0));
    };
    const std::scoped_lock lock(fork_mutex());
    in_child_.emplace(make_private, this);  // It is newer than the action that closes the file, and so runs first.
}

SharedBlock::SharedBlock(std::size_t size, const FileDescriptor& file) : size_(size) { map(file); }

void SharedBlock::map(const FileDescriptor& file) {
    void* const mapped = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
    if (mapped == MAP_FAILED) {
        throw std::bad_alloc();
    }
    data_ = static_cast<std::uint8_t*>(mapped);
}

SharedBlock::~SharedBlock() {
    {
        const std::scoped_lock lock(fork_mutex());
        in_child_.reset();
    }
    munmap(data_, size_);
}

void SharedBlock::write(std::uint8_t* destination, Bytes source) const {
    // Writing through the file spares the kernel from clearing each page first, and from taking a fault for it.
    const bool may_write = file_ && size_ <= largest_file_size();
    ssize_t written = 0;
    while (may_write && !source.empty() &&
           (written = pwrite(file_.number(), source.data(), source.size(), destination - data_)) > 0) {
        destination += written;
        source = source.subspan(written);
    }
    std::copy(source.begin(), source.end(), destination);
}

void SharedBlock::prepare_to_read(MutableBytes range) {
    const std::size_t before = reinterpret_cast<std::uintptr_t>(range.data()) % kPageSize;
    madvise(range.data() - before, range.size() + before, MADV_POPULATE_READ);
}

void SharedBlock::clear(MutableBytes pages) {
    constexpr std::size_t kWorthACall = std::size_t{64} << 10U;
    if (pages.size() < kWorthACall || madvise(pages.data(), pages.size(), MADV_REMOVE) != 0) {
        std::fill(pages.begin(), pages.end(), 0);
    }
}

}  // namespace opennpu
