#include "plugin/cache/shared_cache.hpp"

#include <fstream>

#include "os/files.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {

void write_beside_other_processes(const std::filesystem::path& folder, const std::function<void()>& write) {
    std::vector<std::filesystem::path> entries = entries_of(folder, "");
    std::erase_if(entries, [](const std::filesystem::path& entry) {
        std::error_code ignored;
        return entry.extension() != ".blob" || std::filesystem::file_size(entry, ignored) > kPageSize;
    });
    write();
    for (const std::filesystem::path& entry : entries) {
        const std::ofstream placeholder(entry, std::ios::app);
    }
}

}  // namespace opennpu
