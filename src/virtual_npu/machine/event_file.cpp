#include "virtual_npu/machine/event_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu::virtual_npu {

EventFile::EventFile(const char* variable) {
    if (const auto path = environment(variable)) {
        descriptor_ = open(path->c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (descriptor_ < 0) {
            const std::string cause = system_message(errno);
            throw Error(fmt::format("{} cannot be written.", quote(*path)), cause + ".",
                        fmt::format("correct {}, or unset it.", variable));
        }
    }
}

EventFile::~EventFile() {
    if (is_open()) {
        close(descriptor_);
    }
}

void EventFile::append(const Json& event) const {
    if (is_open()) {
        const std::string text = event.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
        // One write to a file that appends, so that lines from threads and processes stay whole.
        [[maybe_unused]] const auto written = write(descriptor_, text.data(), text.size());
    }
}

}  // namespace opennpu::virtual_npu
