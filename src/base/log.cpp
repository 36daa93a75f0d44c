#include "base/log.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "base/text.hpp"

namespace opennpu {

void Log::write(LogLevel from, std::string_view label, std::string_view message) const {
    if (level_ >= from) {
        static_cast<void>(std::fputs(fmt::format("OpenNPU {}: {}\n", label, printable_lines(message)).c_str(), stderr));
    }
}

}  // namespace opennpu
