#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>

#include "formats/source.hpp"

namespace opennpu {

/// The open file of a cache entry, from which its blob can be read again even after the entry has been deleted. Another
/// process may rewrite it in place, so verify what is read. Thread-safe.
class KeptEntry {
public:
    /// OpenVINO's core passes a plugin only a stream. So this looks in the cache's folder for the file that ends as
    /// `blob` does, in a trailer of `trailer_size` bytes that holds its checksum. Null if there is none.
    static std::shared_ptr<KeptEntry> find(const std::filesystem::path& folder, const Source& blob,
                                           std::uint64_t trailer_size);

    KeptEntry(std::filesystem::path path, std::ifstream file, std::uint64_t start)
        : path_(std::move(path)), file_(std::move(file)), start_(start) {}

    /// Fills `destination` from the start of the blob on several threads, and returns the checksum of what it has
    /// read. Each thread opens the file anew, so it may meet another process's entry. Throws `Error`.
    std::uint64_t read_side_by_side(MutableBytes destination) const;

    /// Returns the result of `read(blob)`.
    template <class Read>
    auto with_blob(Read read) {
        const std::scoped_lock lock(mutex_);
        file_.clear();
        return read(Source(file_.seekg(static_cast<std::streamoff>(start_))));
    }

private:
    std::filesystem::path path_;
    std::mutex mutex_;
    std::ifstream file_;
    std::uint64_t start_;
};

}  // namespace opennpu
