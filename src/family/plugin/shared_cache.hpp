// OpenVINO's core takes no lock on a cache that processes share. It writes an entry in place, deletes one that it
// cannot import, and fails a compile whose entry is gone when it has finished writing. A plugin cannot close that race,
// since no call of ours spans it. These two leave it a window of microseconds.
#pragma once

#include <filesystem>

namespace opennpu {

/// For a reader that is about to refuse an entry, which may be half written.
void let_writer_finish();

/// For a writer. Puts an empty file in the place of any entry that this process has open and another has deleted.
void restore_deleted_entries(const std::filesystem::path& folder);

}  // namespace opennpu
