#include "family/plugin/shared_cache.hpp"

#include <fstream>
#include <thread>

namespace opennpu {

void let_writer_finish() { std::this_thread::sleep_for(std::chrono::milliseconds(100)); }

void restore_deleted_entries(const std::filesystem::path& folder) {
    namespace fs = std::filesystem;
    constexpr std::string_view kDeleted = " (deleted)";
    std::error_code failure;
    for (fs::directory_iterator open("/proc/self/fd", failure); !failure && open != fs::directory_iterator();
         open.increment(failure)) {
        std::error_code ignored;
        const std::string target = fs::read_symlink(open->path(), ignored);
        const fs::path file = target.ends_with(kDeleted) ? target.substr(0, target.size() - kDeleted.size()) : "";
        if (file.extension() == ".blob" && fs::equivalent(file.parent_path(), folder, ignored)) {
            const std::ofstream placeholder(file, std::ios::app);
        }
    }
}

}  // namespace opennpu
