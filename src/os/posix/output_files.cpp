#include "os/output_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iostream>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

Error not_written(const std::filesystem::path& path, int cause) {
    return Error(fmt::format("{} was not written.", quote(path.string())), system_message(cause) + ".",
                 "check that its folder exists, is writable and has room.");
}

void write_to(std::ostream& stream, const std::filesystem::path& shown, const WriteContents& write) {
    try {
        if (stream) {
            write(stream);
        }
    } catch (const std::exception&) {
        if (stream) {  // Otherwise it only says that the stream failed, and we know which.
            throw;
        }
    }
    if (!stream.flush()) {
        throw not_written(shown, errno);
    }
}

/// The file that a chain of links names, whether or not it exists.
std::filesystem::path behind_links(const std::filesystem::path& path) {
    constexpr int kMostLinks = 40;
    std::filesystem::path target = std::filesystem::absolute(path);
    std::error_code ignored;
    for (int links = 0; std::filesystem::is_symlink(target, ignored); ++links) {
        if (links == kMostLinks) {
            throw not_written(path, ELOOP);
        }
        target = target.parent_path() / std::filesystem::read_symlink(target);
    }
    return std::filesystem::is_directory(target, ignored) ? throw not_written(path, EISDIR) : target;
}

}  // namespace

/// A file that has no name until it is complete, so that a killed process leaves nothing behind.
class OutputFiles::Unfinished {
public:
    Unfinished(const std::filesystem::path& path, std::filesystem::perms mode)
        : shown_(path),
          target_(behind_links(path)),
          hidden_(target_.parent_path() / fmt::format(".opennpu-{:08x}.tmp", std::random_device()())),
          descriptor_(open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, static_cast<mode_t>(mode))),
          is_unnamed_(descriptor_ >= 0 && access(by_descriptor().c_str(), W_OK) == 0) {
        if (!is_unnamed_) {  // Not every file system has unnamed files.
            close(descriptor_);
            descriptor_ = open(hidden_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, static_cast<mode_t>(mode));
            require(descriptor_ >= 0);
        }
    }
    ~Unfinished() {
        close(descriptor_);
        unlink(hidden_.c_str());
    }
    Unfinished(const Unfinished&) = delete;
    Unfinished& operator=(const Unfinished&) = delete;

    void fill(const WriteContents& write) {
        std::ofstream stream(is_unnamed_ ? by_descriptor() : hidden_, std::ios::binary);
        struct stat old {};
        replaces_ = stat(target_.c_str(), &old) == 0;
        if (replaces_) {  // Only root may give a file away, and some file systems have no modes.
            [[maybe_unused]] const bool kept = fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                                               fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) == 0;
            fchmod(descriptor_, old.st_mode & ALLPERMS);
        }
        write_to(stream, shown_, write);
        require(fsync(descriptor_) == 0);
    }

    void publish() {
        require(!is_unnamed_ ||
                linkat(AT_FDCWD, by_descriptor().c_str(), AT_FDCWD, hidden_.c_str(), AT_SYMLINK_FOLLOW) == 0);
        is_exchanged_ = replaces_ && exchange();
        require(is_exchanged_ || rename(hidden_.c_str(), target_.c_str()) == 0);
    }

    void withdraw() const {
        if (is_exchanged_) {
            exchange();
        } else if (!replaces_) {
            unlink(target_.c_str());
        }
    }

private:
    std::filesystem::path by_descriptor() const { return fmt::format("/proc/self/fd/{}", descriptor_); }
    bool exchange() const {
        return renameat2(AT_FDCWD, hidden_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0;
    }
    void require(bool succeeded) const {
        if (!succeeded) {
            throw not_written(shown_, errno);
        }
    }

    std::filesystem::path shown_;
    std::filesystem::path target_;
    std::filesystem::path hidden_;
    int descriptor_;
    bool is_unnamed_;
    bool replaces_ = false;
    bool is_exchanged_ = false;
};

OutputFiles::OutputFiles() = default;
OutputFiles::~OutputFiles() = default;

void OutputFiles::add(const std::filesystem::path& path, const WriteContents& write, std::filesystem::perms mode) {
    std::error_code ignored;
    if (is_standard_output(path)) {
        write_to(std::cout, path, write);
    } else if (std::filesystem::is_other(path, ignored)) {  // Renaming over a device or a pipe would destroy it.
        std::ofstream stream(path, std::ios::binary);
        write_to(stream, path, write);
    } else {
        auto file = std::make_unique<Unfinished>(path, mode);
        file->fill(write);
        files_.push_back(std::move(file));
    }
}

void OutputFiles::publish() {
    auto next = files_.begin();
    try {
        for (; next != files_.end(); ++next) {
            (*next)->publish();
        }
    } catch (const Error&) {
        std::for_each(files_.begin(), next, [](const auto& file) { file->withdraw(); });
        throw;
    }
    files_.clear();
}

void OutputFiles::require_writable(const std::filesystem::path& path) {
    if (std::error_code ignored; !is_standard_output(path) && !std::filesystem::is_other(path, ignored)) {
        const Unfinished trial(path, kUsualMode);
    }
}

void write_file(const std::filesystem::path& path, const WriteContents& write, std::filesystem::perms mode) {
    OutputFiles files;
    files.add(path, write, mode);
    files.publish();
}

bool is_standard_output(const std::filesystem::path& path) {
    struct stat named {};
    struct stat output {};
    return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 && named.st_dev == output.st_dev &&
           named.st_ino == output.st_ino;
}

}  // namespace opennpu
