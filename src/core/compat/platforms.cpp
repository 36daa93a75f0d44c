#include "core/compat/platforms.hpp"

#include <set>

#include "core/base/text.hpp"

namespace opennpu {

std::string architecture_list() {
    std::set<std::string_view> names;
    for (const Platform& platform : kPlatforms) {
        names.insert(platform.architecture);
    }
    return join(names, ", ");
}

}  // namespace opennpu
