#pragma once

#include "compat/profile.hpp"

namespace opennpu {

/// The platforms, each with a current driver.
std::vector<std::string> current_profile_names();

/// Those, and each platform with each Linux driver release that knows it: "lunar-lake@1.13.0".
std::vector<std::string> built_in_profile_names();

/// Letter case does not matter.
std::optional<Profile> built_in_profile(std::string_view name);

/// The options that a compiler of this version is taken to accept.
std::vector<std::string> options_of_compiler(Version version);
/// False for one that it accepts, and tells of only when it is asked by name.
bool is_listed_by_compiler(std::string_view key, Version version);

}  // namespace opennpu
