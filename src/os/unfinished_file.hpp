// The part of os/output_files.hpp that each system does in its own way.
#pragma once

#include <filesystem>
#include <memory>
#include <streambuf>

namespace opennpu {

/// A file that is not seen at its path until it is published, and is dropped with the object otherwise. Every function
/// throws `std::system_error`.
class UnfinishedFile {
public:
    /// `target` is no link. `hidden` is a free path in the same folder, which this object may use.
    UnfinishedFile(std::filesystem::path target, std::filesystem::path hidden, std::filesystem::perms mode);
    ~UnfinishedFile();
    UnfinishedFile(const UnfinishedFile&) = delete;
    UnfinishedFile& operator=(const UnfinishedFile&) = delete;

    /// Null if it cannot be opened, and `errno` then has the cause.
    std::unique_ptr<std::streambuf> open_to_write() const;
    /// Call it once the stream is flushed.
    void write_through_to_disk() const;
    std::filesystem::path readable_at() const;
    /// Call it once the stream is closed.
    void publish();

private:
    std::filesystem::path target_;
    std::filesystem::path hidden_;
    int descriptor_ = -1;
    /// On Linux, the file has no name at all, so that a killed process leaves nothing behind.
    bool is_unnamed_ = false;
};

}  // namespace opennpu
