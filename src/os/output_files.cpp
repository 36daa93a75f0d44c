#include "os/output_files.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <fstream>
#include <iostream>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/file_system.hpp"
#include "os/unfinished_file.hpp"

namespace opennpu {
namespace {

Error not_written(const std::filesystem::path& path, std::error_code cause) {
    return Error(fmt::format("{} was not written.", quote(path.string())), sentence_for(cause),
                 "check that its folder exists, is writable and has room, and that no program holds it open.");
}

Error not_written(const std::filesystem::path& path, int cause) {
    return not_written(path, {cause, std::generic_category()});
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
    std::filesystem::path target = absolute_path(path);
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

class OutputFiles::Unfinished {
public:
    Unfinished(const std::filesystem::path& path, std::filesystem::perms mode) : shown_(path) {
        const std::filesystem::path target = behind_links(path);
        const std::string hidden = fmt::format(".opennpu-{:08x}.tmp", std::random_device()());
        naming_the_file([&] { file_.emplace(target, target.parent_path() / hidden, mode); });
    }

    void fill(const WriteContents& write) {
        const std::unique_ptr<std::streambuf> buffer = file_->open_to_write();
        std::ostream stream(buffer.get());
        write_to(stream, shown_, write);
        naming_the_file([&] { file_->write_through_to_disk(); });
    }

    std::filesystem::path readable_at() const { return file_->readable_at(); }

    void publish() {
        naming_the_file([&] { file_->publish(); });
    }

private:
    void naming_the_file(const std::function<void()>& step) const {
        try {
            step();
        } catch (const std::system_error& error) {
            throw not_written(shown_, error.code());
        }
    }

    std::filesystem::path shown_;
    std::optional<UnfinishedFile> file_;
};

OutputFiles::OutputFiles() = default;
OutputFiles::~OutputFiles() = default;

std::filesystem::path OutputFiles::add(const std::filesystem::path& path, const WriteContents& write,
                                       std::filesystem::perms mode) {
    std::error_code ignored;
    if (is_standard_output(path)) {
        write_to(std::cout, path, write);
    } else if (std::filesystem::is_other(path, ignored)) {  // Renaming over a device or a pipe would destroy it.
        std::ofstream stream(path, std::ios::binary);
        write_to(stream, path, write);
    } else {
        auto file = std::make_unique<Unfinished>(path, mode);
        file->fill(write);
        return files_.emplace_back(std::move(file))->readable_at();
    }
    return {};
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

}  // namespace opennpu
