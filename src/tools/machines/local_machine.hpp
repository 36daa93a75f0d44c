#pragma once

#include <filesystem>

#include "compat/profile.hpp"

namespace opennpu {

/// Records the NPU that Level Zero finds here, or with a profile, that virtual one. Throws `Error` if there is none.
Profile capture_machine(const std::string& virtual_profile);

/// OPENNPU_VIRTUAL, or nothing.
std::string profile_from_environment();

}  // namespace opennpu
