// Keeps a compile from failing because another process uses the same cache.
#pragma once

#include <filesystem>
#include <functional>

namespace opennpu {

/// OpenVINO's core takes no lock on a cache. It writes an entry in place, deletes one that it cannot import, such as
/// one that another process has half written, and fails a compile whose entry is gone when it sets the file's
/// permissions (FileStorageCacheManager in src/inference/src/cache_manager.hpp). A plugin cannot close that race, since
/// none of its calls spans it. This narrows it to microseconds.
///
/// It notes the entries of `folder` that hold only their header so far, among which is ours, and calls `write`. It then
/// creates an empty file for each that has been deleted meanwhile. The next import refuses that file, and the model is
/// compiled again. An empty path has no entries.
void write_beside_other_processes(const std::filesystem::path& folder, const std::function<void()>& write);

}  // namespace opennpu
