#include "plugin/cache/shared_cache.hpp"

#include <fstream>
#include <thread>

#include "base/text.hpp"
#include "formats/container.hpp"

namespace opennpu {

namespace {

/// Standard C++ tells a file stream's descriptor only from C++26 on.
struct OpenFile : std::filebuf {
    static int descriptor_of(std::filebuf& file) { return (file.*&OpenFile::_M_file).fd(); }
};

}  // namespace

void let_writer_finish(const Source& entry) {
    if (!entry.ends_with(kContainerMagic)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

void restore_if_deleted(std::ostream& stream, const std::filesystem::path& folder) {
    constexpr std::string_view kDeletedEntry = ".blob (deleted)";
    auto* const file = dynamic_cast<std::filebuf*>(stream.rdbuf());
    if (file == nullptr || !file->is_open()) {
        return;
    }
    std::error_code ignored;
    const std::filesystem::path written =
        std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(OpenFile::descriptor_of(*file)), ignored);
    const std::string key = written.stem();  // The core names an entry by a number.
    if (written.extension() == kDeletedEntry && parse_integer<std::uint64_t>(key) &&
        std::filesystem::equivalent(written.parent_path(), folder, ignored)) {
        const std::ofstream placeholder(folder / (key + ".blob"), std::ios::app);
    }
}

}  // namespace opennpu
