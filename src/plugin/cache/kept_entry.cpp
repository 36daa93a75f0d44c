#include "plugin/cache/kept_entry.hpp"

#include "base/error.hpp"
#include "os/files.hpp"

namespace opennpu {

std::shared_ptr<KeptEntry> KeptEntry::find(const std::filesystem::path& folder, const Source& blob,
                                           std::uint64_t trailer_size) {
    constexpr std::uint64_t kLongestHeader = std::uint64_t{64} << 10U;
    const std::string trailer = blob.read(blob.size() - trailer_size, trailer_size);
    for (const std::filesystem::path& path : entries_of(folder, "")) {
        std::error_code unreadable;
        const std::uint64_t size = std::filesystem::file_size(path, unreadable);
        if (unreadable || path.extension() != ".blob" || size < blob.size() || size - blob.size() > kLongestHeader) {
            continue;
        }
        try {
            std::ifstream file = open_file(path, "The cache entry");
            if (Source(file).ends_with(trailer)) {
                return std::make_shared<KeptEntry>(std::move(file), size - blob.size());
            }
        } catch (const Error&) {  // Another process has deleted or shortened this entry meanwhile.
        }
    }
    return nullptr;
}

}  // namespace opennpu
