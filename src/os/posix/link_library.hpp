#pragma once

#include <string>
#include <vector>

namespace opennpu {

/// The bytes of a library that has no code and no symbols, and depends on these files. The dynamic loader lets all
/// that one `dlopen` brings in see each other, so to open it is to link them.
std::string link_library(const std::vector<std::string>& needed);

}  // namespace opennpu
