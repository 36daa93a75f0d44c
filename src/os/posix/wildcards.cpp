#include "os/wildcards.hpp"

#include <fnmatch.h>

namespace opennpu {

bool matches_wildcards(const std::string& name, const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

}  // namespace opennpu
