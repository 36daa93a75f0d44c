#include "os/scratch_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/file_system.hpp"
#include "os/output_files.hpp"

namespace opennpu {
namespace {

Error no_scratch_file(const std::filesystem::path& folder) {
    const std::string cause = system_message(errno);
    return Error(fmt::format("A temporary file in {} was not written.", quote(folder.string())), cause + ".",
                 "check that the folder is writable and has room.");
}

std::filesystem::path folder_beside(const std::filesystem::path& output) {
    std::error_code ignored;
    const bool is_stream = is_standard_output(output) || std::filesystem::is_other(output, ignored);
    return is_stream ? std::filesystem::temp_directory_path()
                     : std::filesystem::weakly_canonical(absolute_path(output), ignored).parent_path();
}

}  // namespace

ScratchFile::ScratchFile(const std::filesystem::path& output) : folder_(folder_beside(output)) {
    std::string name = folder_ / ".opennpu-XXXXXX";
    const int number = mkostemp(name.data(), O_CLOEXEC);
    if (number < 0) {
        throw no_scratch_file(folder_);
    }
    unlink(name.c_str());
    descriptor_ = FileDescriptor::adopt(number);
}

void ScratchFile::append(const std::function<void(std::ostream&)>& write) const {
    std::ofstream stream(path(), std::ios::binary | std::ios::app | std::ios::ate);
    try {
        write(stream);
    } catch (const std::exception&) {
        if (stream) {  // If the stream has failed, the error below says more: it names the folder.
            throw;
        }
    }
    if (!stream.flush()) {
        throw no_scratch_file(folder_);
    }
}

}  // namespace opennpu
