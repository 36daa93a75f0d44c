#include "os/file_stamps.hpp"

#include <sys/stat.h>

#include <chrono>
#include <fstream>
#include <set>

#include "base/checksum.hpp"
#include "base/text.hpp"

namespace opennpu {

std::uint64_t stamp_of(std::span<const std::filesystem::path> files) {
    // Linux takes a file's times from a clock that ticks at least every 10 ms.
    constexpr std::chrono::milliseconds kTwoTicks(20);
    ByteWriter facts;
    for (const std::filesystem::path& file : files) {
        struct stat status {};
        if (stat(file.c_str(), &status) != 0 || status.st_ctim.tv_nsec == 0) {
            return 0;
        }
        const auto changed =
            std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec);
        if (std::chrono::system_clock::now().time_since_epoch() - changed < kTwoTicks) {
            return 0;
        }
        facts.number<std::uint64_t>(status.st_ino);
        facts.number<std::int64_t>(status.st_size);
        facts.number<std::int64_t>(changed.count());
    }
    return checksum(as_bytes(facts.data()));
}

std::vector<std::filesystem::path> files_mapped_at(std::vector<const void*> addresses) {
    const auto is_below = [](const void* address, std::uintptr_t limit) {
        return reinterpret_cast<std::uintptr_t>(address) < limit;
    };
    std::sort(addresses.begin(), addresses.end(), std::less<>());
    std::set<std::filesystem::path> files;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {  // "start-end permissions offset device inode path"
        const std::vector<std::string_view> range = split(std::string_view(line).substr(0, line.find(' ')), '-');
        const auto start = parse_integer<std::uintptr_t>(range.front(), 16).value_or(0);
        const auto end = parse_integer<std::uintptr_t>(range.back(), 16).value_or(0);
        const auto first = std::lower_bound(addresses.begin(), addresses.end(), start, is_below);
        const std::string path = line.substr(std::min(line.find('/'), line.size()));
        if (std::error_code ignored;
            first != addresses.end() && is_below(*first, end) && std::filesystem::is_regular_file(path, ignored)) {
            files.insert(path);
        }
    }
    return {files.begin(), files.end()};
}

}  // namespace opennpu
