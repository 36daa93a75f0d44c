#pragma once

#include <string>

namespace opennpu {

/// Whether a file's name matches a pattern such as "*.conf", as it would in a shell. No wildcard matches a leading dot.
bool matches_wildcards(const std::string& name, const std::string& pattern);

}  // namespace opennpu
