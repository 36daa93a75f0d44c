#include "plugin/cache/shared_cache.hpp"

#include <fstream>

#include "os/files.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {

EntriesBeingWritten::EntriesBeingWritten(const std::filesystem::path& folder) : entries_(entries_of(folder, "")) {
    std::erase_if(entries_, [](const std::filesystem::path& entry) {
        std::error_code ignored;
        return entry.extension() != ".blob" || std::filesystem::file_size(entry, ignored) > kPageSize;
    });
}

void EntriesBeingWritten::restore() const {
    for (const std::filesystem::path& entry : entries_) {
        const std::ofstream placeholder(entry, std::ios::app);
    }
}

}  // namespace opennpu
