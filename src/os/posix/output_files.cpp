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
#include "os/file_system.hpp"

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
        if (stream) {  // If the stream has failed, the error below says more: it names the file.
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
        // The file that is replaced lends its owner and mode, as far as this user and the file system allow.
        if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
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
        require(rename(hidden_.c_str(), target_.c_str()) == 0);
    }

private:
    std::filesystem::path by_descriptor() const { return fmt::format("/proc/self/fd/{}", descriptor_); }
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
    for (const auto& file : files_) {
        file->publish();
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
    const auto named = identity_of(path);
    const auto output = identity_of(STDOUT_FILENO);
    return named && output && named->is_same_file(*output);
}

}  // namespace opennpu
