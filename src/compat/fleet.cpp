#include "compat/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compat/built_in_profiles.hpp"
#include "os/files.hpp"

namespace opennpu {

void Fleet::add(FleetMachine machine) {
    for (auto [known, end] = by_name_.equal_range(machine.name); known != end; ++known) {
        if (known->second.profile == machine.profile) {
            known->second.laptops += machine.laptops;
            return;
        }
    }
    if (by_name_.size() == kMostKinds) {
        throw Error(fmt::format("the fleet has more than the limit of {} kinds of laptop.", kMostKinds), {},
                    "check that each column holds what its heading says.");
    }
    by_name_.emplace(std::string(machine.name), std::move(machine));
}

void Fleet::add(const std::vector<Profile>& profiles) {
    for (const Profile& profile : profiles) {
        add({.name = profile.name, .profile = profile, .laptops = 1});
    }
}

std::vector<FleetMachine> Fleet::machines() const {
    std::vector<FleetMachine> all;
    all.reserve(by_name_.size());
    for (const auto& [name, machine] : by_name_) {
        all.push_back(machine);
    }
    std::ranges::stable_sort(all, std::greater(), &FleetMachine::laptops);
    return all;
}

std::vector<Profile> load_profiles(const std::string& list, const std::filesystem::path& folder) {
    // The name of a file may hold a comma.
    const bool is_file = is_present(folder / list.substr(0, list.find('+'))) || is_present(folder / list);
    std::vector<Profile> profiles;
    for (const std::string_view name : is_file ? std::vector<std::string_view>{list} : split(list, ',')) {
        const std::string_view base = trim(name.substr(0, name.find('+')));
        if (base != "all") {
            profiles.push_back(load_profile(std::string(is_file ? name : trim(name)), folder));
            continue;
        }
        for (std::string platform : current_profile_names()) {
            profiles.push_back(load_profile(platform.append(trim(name).substr(base.size()))));
        }
    }
    return profiles;
}

}  // namespace opennpu
