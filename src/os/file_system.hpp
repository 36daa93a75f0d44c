// What the standard library cannot do with files.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/bytes.hpp"
#include "os/file_descriptor.hpp"

namespace opennpu {

/// A number that changes whenever one of the files is written or replaced, even if its times are set back. 0 if that
/// cannot be promised: a file is missing, or its clock is too coarse to tell the last change from the next.
std::uint64_t stamp_of(std::span<const std::filesystem::path> files);

/// The files on a disk that this process has mapped at any of these addresses, each once.
std::vector<std::filesystem::path> files_mapped_at(std::vector<const void*> addresses);

/// Tells one file from all others, whatever path or descriptor leads to it.
struct FileIdentity {
    std::uint64_t device = 0;
    std::uint64_t number = 0;
    std::int64_t size = 0;
    std::int64_t seconds_at_last_write = 0;

    bool is_same_file(const FileIdentity& other) const { return device == other.device && number == other.number; }
};
/// Each gives nothing if there is no such file, and leaves the cause in `errno`.
std::optional<FileIdentity> identity_of(const std::filesystem::path& path);
std::optional<FileIdentity> identity_of(int descriptor);

/// Whether this user may both read and write the file or folder.
bool may_read_and_write(const std::filesystem::path& path);

/// The limit of `ulimit -f`, which also holds for files in memory. To pass it raises a signal that kills the process.
std::uint64_t largest_file_size();

/// Returns a path at which this process and its children find these bytes, for as long as it lives. Throws `Error`.
std::filesystem::path file_in_memory(const char* name, Bytes contents);
/// Whether `path` came from `file_in_memory` with that name, in a process that has ended since.
bool is_lost_file_in_memory(const std::filesystem::path& path, std::string_view name);

/// Makes a new folder that only this user can enter, and whose name starts with `prefix`. Throws `Error`.
std::filesystem::path make_temporary_folder(const std::string& prefix);
/// Locks a folder against other processes for as long as the result lives. That is empty if the folder cannot be
/// opened, or without `waits`, if another process holds the lock.
FileDescriptor lock_folder(const std::filesystem::path& folder, bool waits);

/// A file to which threads and processes add whole pieces of text, without ever mixing them. Thread-safe.
class AppendingFile {
public:
    AppendingFile() = default;
    /// If the file cannot be opened, the object is false and `errno` has the cause.
    AppendingFile(const std::filesystem::path& path, bool creates);

    explicit operator bool() const { return file_ != nullptr; }
    /// Does nothing if the object is false, or if the write fails.
    void append(std::string_view text) const;

private:
    std::shared_ptr<std::FILE> file_;
};

}  // namespace opennpu
