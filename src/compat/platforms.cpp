#include "compat/platforms.hpp"

#include <set>

#include "base/text.hpp"

namespace opennpu {

std::string platform_named(std::string_view written) {
    std::string name = to_upper(trim(written));
    if (name.starts_with("NPU") || name.starts_with("VPU")) {
        name.erase(0, name.starts_with("NPU.") ? 4 : 3);
    }
    return name;
}

std::string architecture_list() {
    std::set<std::string_view> names;
    for (const Platform& platform : kPlatforms) {
        names.insert(platform.architecture);
    }
    return join(names, ", ");
}

}  // namespace opennpu
