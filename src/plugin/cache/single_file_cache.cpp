#include "plugin/cache/single_file_cache.hpp"

#include "base/error.hpp"
#include "os/files.hpp"

namespace opennpu {

bool is_single_file_cache(const std::filesystem::path& cache) {
    std::error_code ignored;
    return cache.extension() == ".bin" && !std::filesystem::is_directory(cache, ignored);
}

Source entry_in_single_file(const Source& rest, const std::filesystem::path& file) {
    // The file has a version, and then records. The head of each is a tag and the size of what follows.
    constexpr std::uint64_t kVersionSize = 3 * sizeof(std::uint16_t);
    constexpr std::uint64_t kHeadSize = sizeof(std::uint32_t) + sizeof(std::uint64_t);
    constexpr std::string_view kSubject = "The cache's file";

    std::ifstream stream = open_file(file, kSubject);
    const Source whole(stream);
    if (whole.size() < rest.size()) {
        refuse_as_damaged(kSubject, "it has become shorter while it was read.");
    }
    const std::uint64_t start = whole.size() - rest.size();
    std::uint64_t end = kVersionSize;
    while (end < start) {
        const std::string head = whole.read(end, kHeadSize);
        end += kHeadSize;
        ByteReader fields(as_bytes(head), kSubject);
        fields.number<std::uint32_t>("tag of a record");
        end += fields.count<std::uint64_t>(whole.size() - end, "size of a record");
    }
    return rest.slice(0, end - start);
}

}  // namespace opennpu
