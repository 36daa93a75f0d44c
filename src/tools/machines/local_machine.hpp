// Describes the NPU of this machine as a profile.
#pragma once

#include "compat/profile.hpp"

namespace opennpu {

/// Records the NPU that Level Zero finds here, or with a profile, that virtual one. Throws `Error` if there is none.
Profile capture_machine(const std::string& virtual_profile);

/// Records the real NPU. Returns nothing if there is none.
std::optional<Profile> real_machine();

/// Returns the variable OPENNPU_VIRTUAL, which is empty if it is not set.
std::string profile_from_environment();

}  // namespace opennpu
