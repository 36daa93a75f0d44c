// OpenVINO's core takes no lock on a cache that processes share. It writes an entry in place, deletes one that it
// cannot import, and fails a compile whose entry is gone when it has finished writing. A plugin cannot close that race,
// since no call of ours spans it. These two leave it a window of microseconds.
#pragma once

#include <filesystem>
#include <ostream>

#include "formats/source.hpp"

namespace opennpu {

/// For a reader that is about to refuse an entry. It pauses only for one that has no end, which may be half written.
void let_writer_finish(const Source& entry);

/// For a writer. If `stream` is an entry in `folder` that another process has just deleted, an empty file takes its
/// place.
void restore_if_deleted(std::ostream& stream, const std::filesystem::path& folder);

}  // namespace opennpu
