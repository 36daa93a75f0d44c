#include "level_zero/wrappers/foreign_memory.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/source.hpp"
#include "os/files.hpp"
#include "os/mapped_memory.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {

Memory::Held import_address(Memory& memory, MutableBytes range) {
    if (Memory::Held inside = memory.share(range)) {
        return inside;
    }
    const std::string summary =
        fmt::format("{} bytes at {} were not imported.", range.size(), static_cast<const void*>(range.data()));
    if (range.data() == nullptr || range.empty() || !is_page_aligned(range)) {
        throw Error(summary, fmt::format("the address and the size must be multiples of {}, and not 0.", kPageSize),
                    "align both, or pass the memory as an ordinary tensor, which is copied.");
    }
    if (!memory.can_import()) {
        throw Error(summary, "this driver imports no memory.",
                    "update the driver, or pass the memory as an ordinary tensor, which is copied.");
    }
    // If the driver has some of these pages already, the tensor serves as a plain one over them does.
    Memory::Held imported = memory.import(range, DeviceAccess::Writes, nullptr);
    return imported ? imported : Memory::Held(Memory::Held(), range.data());
}

Memory::Held import_file(Memory& memory, const std::filesystem::path& path, std::uint64_t offset, std::size_t size) {
    std::ifstream stream = open_file(path, "The tensor's file");
    const Source file(stream);
    if (offset > file.size() || size > file.size() - offset) {
        throw Error(fmt::format("The tensor's file {} is too short.", quote(path.string())),
                    fmt::format("it has {} bytes, and the tensor needs {} from byte {} on.", file.size(), size, offset),
                    "check the shape and the offset.");
    }
    if (size != 0 && offset % kPageSize == 0 && memory.can_import()) {
        const std::size_t mapped = round_up(size, kPageSize);
        if (const auto pages = map_to_read(path, offset, mapped)) {
            if (Memory::Held imported = memory.import({pages.get(), mapped}, DeviceAccess::Reads, pages)) {
                return imported;
            }
        }
    }
    Memory::Held copy = memory.allocate_shared(size, DeviceAccess::Reads);
    file.read_into(offset, {copy.get(), size});
    return copy;
}

}  // namespace opennpu
