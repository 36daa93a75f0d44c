// Keeps a compile from failing because another process uses the same cache.
#pragma once

#include <filesystem>
#include <vector>

namespace opennpu {

/// OpenVINO's core takes no lock on a cache. It writes an entry in place, deletes one that it cannot import, such as
/// one that another process has half written, and fails a compile whose entry is gone when it sets the file's
/// permissions (FileStorageCacheManager in src/inference/src/cache_manager.hpp). A plugin cannot close that race, since
/// none of its calls spans it. Making this object before an export and calling `restore` after it narrows the race to
/// microseconds.
class EntriesBeingWritten {
public:
    /// Notes the entries of `folder` that hold only their header so far. Ours is among them. An empty path has none.
    explicit EntriesBeingWritten(const std::filesystem::path& folder);

    /// Creates an empty file for each noted entry that has been deleted since. The next import refuses that file, and
    /// the model is compiled again.
    void restore() const;

private:
    std::vector<std::filesystem::path> entries_;
};

}  // namespace opennpu
