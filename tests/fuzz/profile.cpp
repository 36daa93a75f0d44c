#include "compat/profile.hpp"

#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    if (input.find("\"/") != std::string::npos || input.find('\\') != std::string::npos) {
        return;  // A base could then name any file of this machine. A relative one starts in a folder that is absent.
    }
    const Profile profile = parse_profile(input, "absent/fuzzed.json");
    require(parse_profile(profile_text(profile), "absent/fuzzed.json") == profile);
}
