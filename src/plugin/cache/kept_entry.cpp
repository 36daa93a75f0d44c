#include "plugin/cache/kept_entry.hpp"

#include <atomic>

#include "base/checksum.hpp"
#include "base/error.hpp"
#include "os/files.hpp"
#include "os/side_by_side.hpp"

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
                return std::make_shared<KeptEntry>(path, std::move(file), size - blob.size());
            }
        } catch (const Error&) {  // Another process has deleted or shortened this entry meanwhile.
        }
    }
    return nullptr;
}

std::uint64_t KeptEntry::read_side_by_side(MutableBytes destination) const {
    // A piece is one huge page, so that no two threads wait for the same page to be cleared. The checksum takes the
    // pieces in turn while they are still in the processor's cache, and more threads than these would only wait for it.
    constexpr std::size_t kPieceSize = std::size_t{2} << 20U;
    constexpr std::size_t kMostThreads = 4;
    std::vector<MutableBytes> pieces;
    for (MutableBytes rest = destination; !rest.empty(); rest = rest.subspan(pieces.back().size())) {
        const std::size_t to_next_page = kPieceSize - reinterpret_cast<std::uintptr_t>(rest.data()) % kPieceSize;
        pieces.push_back(rest.first(std::min(rest.size(), to_next_page)));
    }
    std::vector<std::atomic<bool>> is_read(pieces.size());
    std::atomic<std::size_t> next_to_read = 0;
    std::mutex summing;
    RunningChecksum sum;
    std::size_t next_to_sum = 0;
    const auto sum_what_is_read = [&] {
        while (next_to_sum < pieces.size() && is_read[next_to_sum]) {
            sum.add(pieces[next_to_sum++]);
        }
    };
    const std::size_t threads = std::min(usable_cores(), kMostThreads);
    side_by_side(threads, threads, [&](std::size_t /*thread*/) {
        std::ifstream file = open_file(path_, "The cache entry");
        const Source blob(file.seekg(static_cast<std::streamoff>(start_)));
        for (std::size_t piece = next_to_read++; piece < pieces.size(); piece = next_to_read++) {
            blob.read_into(pieces[piece].data() - destination.data(), pieces[piece]);
            is_read[piece] = true;
            if (const std::unique_lock lock(summing, std::try_to_lock); lock) {
                sum_what_is_read();
            }
        }
    });
    sum_what_is_read();
    return sum.value();
}

}  // namespace opennpu
