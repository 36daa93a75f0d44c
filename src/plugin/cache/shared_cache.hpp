// Keeps a compile from failing because another process uses the same cache.
#pragma once

#include <filesystem>
#include <vector>

namespace opennpu {

/// OpenVINO's core takes no lock on a cache. It writes an entry in place, deletes one that it cannot import, such as
/// one that another process has half written, and fails a compile whose entry is gone when it sets the file's
/// permissions (FileStorageCacheManager in src/inference/src/cache_manager.hpp). A plugin cannot close that race, since
/// none of its calls spans it. Make this object before an export and call `restore` after it, and only microseconds are
/// left of it.
class EntriesBeingWritten {
public:
    /// Notes the entries of `folder` that have no more than their header. An empty path has none.
    explicit EntriesBeingWritten(const std::filesystem::path& folder);

    /// Puts an empty file in the place of each that was deleted since. The next import refuses that, and compiles.
    void restore() const;

private:
    std::vector<std::filesystem::path> entries_;
};

}  // namespace opennpu
