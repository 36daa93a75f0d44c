#include "os/unfinished_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

namespace opennpu {
namespace {

std::string path_of_descriptor(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

void require_success(bool has_succeeded) {
    if (!has_succeeded) {
        throw std::system_error(errno, std::generic_category());
    }
}

}  // namespace

UnfinishedFile::UnfinishedFile(std::filesystem::path target, std::filesystem::path hidden, std::filesystem::perms mode)
    : target_(std::move(target)),
      hidden_(std::move(hidden)),
      descriptor_(open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, static_cast<mode_t>(mode))),
      is_unnamed_(descriptor_ >= 0 && access(path_of_descriptor(descriptor_).c_str(), W_OK) == 0) {
    if (!is_unnamed_) {  // Not every file system has unnamed files.
        close(descriptor_);
        descriptor_ = open(hidden_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, static_cast<mode_t>(mode));
        require_success(descriptor_ >= 0);
    }
}

UnfinishedFile::~UnfinishedFile() {
    close(descriptor_);
    unlink(hidden_.c_str());
}

std::unique_ptr<std::streambuf> UnfinishedFile::open_to_write() const {
    auto buffer = std::make_unique<std::filebuf>();
    if (buffer->open(is_unnamed_ ? path_of_descriptor(descriptor_) : hidden_.string(), std::ios::out) == nullptr) {
        return nullptr;
    }
    // The file that is replaced lends its owner and mode, as far as this user and the file system allow.
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
        [[maybe_unused]] const bool kept = fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                                           fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) == 0;
        fchmod(descriptor_, old.st_mode & ALLPERMS);
    }
    return buffer;
}

void UnfinishedFile::write_through_to_disk() const { require_success(fsync(descriptor_) == 0); }

std::filesystem::path UnfinishedFile::readable_at() const {
    return is_unnamed_ ? std::filesystem::canonical("/proc/self") / "fd" / std::to_string(descriptor_) : hidden_;
}

void UnfinishedFile::publish() {
    require_success(!is_unnamed_ || linkat(AT_FDCWD, path_of_descriptor(descriptor_).c_str(), AT_FDCWD, hidden_.c_str(),
                                           AT_SYMLINK_FOLLOW) == 0);
    require_success(rename(hidden_.c_str(), target_.c_str()) == 0);
}

}  // namespace opennpu
