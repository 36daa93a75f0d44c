#include "virtual/machine/tally.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/abi/virtual_npu.hpp"
#include "core/base/text.hpp"

namespace opennpu::virtual_npu {

Tally::Tally() {
    const std::string paths = environment(virtual_abi::kTallyVariable).value_or("");
    for (const std::string_view path : split(paths, '\n')) {
        // A parent that has ended asks no more, and its number in /proc may be another process's by now.
        std::error_code ignored;
        if (path.starts_with("/proc/") &&
            !std::filesystem::read_symlink(path, ignored).string().starts_with("/memfd:opennpu-tally")) {
            continue;
        }
        if (const int file = open(std::string(path).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC); file >= 0) {
            files_.push_back(file);
        }
    }
}

Tally::~Tally() { std::for_each(files_.begin(), files_.end(), close); }

void Tally::count_inference() const {
    for (const int file : files_) {
        [[maybe_unused]] const auto written = write(file, ".", 1);
    }
}

}  // namespace opennpu::virtual_npu
