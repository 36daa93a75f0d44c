#include "virtual_npu/machine/event_file.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu::virtual_npu {

EventFile::EventFile(const char* variable) {
    if (const auto path = environment(variable)) {
        file_ = AppendingFile(*path, /*creates=*/true);
        if (!file_) {
            const std::string cause = system_message(errno);
            throw Error(fmt::format("{} cannot be written.", quote(*path)), cause + ".",
                        fmt::format("correct {}, or unset it.", variable));
        }
    }
}

void EventFile::append(const Json& event) const {
    if (is_open()) {
        file_.append(event.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n");
    }
}

}  // namespace opennpu::virtual_npu
