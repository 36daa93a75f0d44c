#include "formats/argument_names.hpp"

#include <fmt/core.h>

#include "base/checksum.hpp"
#include "base/text.hpp"

namespace opennpu {

std::string fitting_name(std::string_view name) {
    constexpr std::size_t kRoom = 255 - std::string_view("vpux_ie_read_value_").size();
    if (name.size() <= kRoom) {
        return std::string(name);
    }
    const std::string mark = fmt::format("_{:016x}", checksum(as_bytes(name)));
    return std::string(shortened(name, kRoom - mark.size())) + mark;
}

std::string started_flag_name(const std::string& state) { return fitting_name("opennpu_started_" + state); }

}  // namespace opennpu
