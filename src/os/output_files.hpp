#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <vector>

namespace opennpu {

using WriteContents = std::function<void(std::ostream&)>;

/// Anyone may read and write, as far as the umask lets them.
inline constexpr auto kUsualMode = static_cast<std::filesystem::perms>(0666);

/// Files that appear whole or not at all, and none of them until all are written. One that is replaced keeps its mode
/// and its owner, and a symbolic link keeps pointing at it. A device, a pipe or standard output is written at once,
/// since it cannot wait.
class OutputFiles {
public:
    OutputFiles();
    ~OutputFiles();
    OutputFiles(const OutputFiles&) = delete;
    OutputFiles& operator=(const OutputFiles&) = delete;

    /// Each throws `Error`, with the file's name. `mode` is for a new file.
    void add(const std::filesystem::path& path, const WriteContents& write, std::filesystem::perms mode = kUsualMode);
    void publish();
    /// Leaves nothing behind. It spares the user long work whose result would be lost.
    static void require_writable(const std::filesystem::path& path);

private:
    class Unfinished;
    std::vector<std::unique_ptr<Unfinished>> files_;
};

/// The same for one file.
void write_file(const std::filesystem::path& path, const WriteContents& write,
                std::filesystem::perms mode = kUsualMode);

/// Whether the path leads to this process's standard output, as /dev/stdout does.
bool is_standard_output(const std::filesystem::path& path);

}  // namespace opennpu
