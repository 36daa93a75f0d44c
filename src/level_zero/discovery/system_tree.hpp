// The files of a Linux system, which may be another machine's or an image's.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opennpu {

/// Paths are spelled as that system would spell them. Neither a symbolic link nor ".." leads out of `root`.
struct SystemTree {
    std::filesystem::path root = "/";

    // The next four describe a process, and are empty for another system.
    /// The folder of the libopenvino in use.
    std::filesystem::path openvino_folder;
    /// The folders of LD_LIBRARY_PATH.
    std::vector<std::filesystem::path> library_path;
    /// The files of the libraries that are loaded.
    std::vector<std::filesystem::path> loaded;
    /// The value of ZE_ENABLE_ALT_DRIVERS, which counts even if it is empty.
    std::optional<std::string> alternative_drivers;

    /// This machine, as this process sees it.
    static SystemTree of_this_process(const std::filesystem::path& openvino_folder);

    bool is_this_machine() const { return root == "/"; }

    /// The path with all its links followed. Empty if it leads to nothing, or through more than 40 links.
    std::filesystem::path real(const std::filesystem::path& path) const;
    /// Where this process can open `path`. Empty if it leads to nothing.
    std::filesystem::path on_disk(const std::filesystem::path& path) const;
    bool has(const std::filesystem::path& path) const { return !real(path).empty(); }
    /// The entries of a folder whose names match a pattern such as "*.conf", sorted.
    std::vector<std::filesystem::path> entries(const std::filesystem::path& folder, const std::string& pattern) const;
    /// The bytes of a regular file, up to 16 MiB of them. Empty for anything else, since reading a pipe could block.
    std::string contents(const std::filesystem::path& file) const;
};

}  // namespace opennpu
