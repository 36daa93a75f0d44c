// Writing the files that a user asked for, so that a failure or a kill never leaves half of one.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <vector>

namespace opennpu {

/// Writes all of a file to a binary stream. What it throws passes through, unless the stream itself has failed.
using WriteContents = std::function<void(std::ostream&)>;

/// Anyone may read and write, as far as the umask lets them.
inline constexpr auto kUsualMode = static_cast<std::filesystem::perms>(0666);

/// Files that appear whole or not at all, and none of them until all are written. Files that were not published are
/// dropped with the object. Not thread-safe.
///
/// On Linux, a file that is replaced keeps its mode and its owner as far as this user may set them, and a symbolic link
/// keeps pointing at it. A device, a pipe or standard output cannot be replaced, so `add` writes to it at once.
class OutputFiles {
public:
    OutputFiles();
    ~OutputFiles();
    OutputFiles(const OutputFiles&) = delete;
    OutputFiles& operator=(const OutputFiles&) = delete;

    /// Writes a file through to the disk, without showing it at `path` yet. `mode` applies if the file is new. Throws
    /// `Error`, which names the file. On Linux, the result is where this process and its children can read the file
    /// until it is published. It is empty for a device or a pipe.
    std::filesystem::path add(const std::filesystem::path& path, const WriteContents& write,
                              std::filesystem::perms mode = kUsualMode);
    /// Puts each file at its path in one step, in the order of `add`. If it throws `Error`, the earlier ones are in
    /// place.
    void publish();
    /// Throws the `Error` that `add` would if the file cannot be made, and leaves nothing behind. Call it before long
    /// work whose result would otherwise be lost.
    static void require_writable(const std::filesystem::path& path);

private:
    class Unfinished;
    std::vector<std::unique_ptr<Unfinished>> files_;
};

/// Adds and publishes one file.
void write_file(const std::filesystem::path& path, const WriteContents& write,
                std::filesystem::perms mode = kUsualMode);

/// Whether the path leads to this process's standard output, as /dev/stdout does.
bool is_standard_output(const std::filesystem::path& path);

}  // namespace opennpu
