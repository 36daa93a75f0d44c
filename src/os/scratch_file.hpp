// A file on disk for what is too large to keep in memory meanwhile. Linux only.
#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

#include "os/file_descriptor.hpp"

namespace opennpu {

/// An empty file that has no name in its folder, so that it goes with this object, or with a process that is killed.
class ScratchFile {
public:
    /// The file lies on the disk of `output`, since the system's temporary folder is often in memory. Throws `Error`.
    explicit ScratchFile(const std::filesystem::path& output);

    /// Where this process can open it.
    std::filesystem::path path() const { return descriptor_.path(); }
    /// Throws `Error` if the disk is full.
    void append(const std::function<void(std::ostream&)>& write) const;

private:
    std::filesystem::path folder_;
    FileDescriptor descriptor_;
};

}  // namespace opennpu
