// The laptops that a model must run on, counted by their kind. docs/fleets.md has the columns of an inventory.
#pragma once

#include <filesystem>
#include <map>

#include "compat/profile.hpp"

namespace opennpu {

/// All laptops of one kind.
struct FleetMachine {
    std::string name;
    /// Without a profile these laptops cannot be judged, and `obstacle` and `remedy` are sentences on that.
    std::optional<Profile> profile;
    std::string obstacle;
    std::string remedy;
    std::uint64_t laptops = 0;
};

class Fleet {
public:
    static constexpr std::size_t kMostKinds = 10'000;

    /// Adds to the laptops of that name and profile, if there are any. Throws `Error` past `kMostKinds`.
    void add(FleetMachine machine);
    /// Each profile counts as one laptop.
    void add(const std::vector<Profile>& profiles);
    /// Adds the rows of a CSV file. Throws `Error`, with the line, if the file or a count cannot be read. A row whose
    /// platform or driver we do not know is added without a profile.
    void add_inventory(const std::filesystem::path& file);

    /// The most common first.
    std::vector<FleetMachine> machines() const;

private:
    std::multimap<std::string, FleetMachine> by_name_;
};

/// `list` is a file, or names with commas between them. "all", even with modifiers, stands for every platform. A file
/// is looked for in `folder`. Throws `Error`.
std::vector<Profile> load_profiles(const std::string& list, const std::filesystem::path& folder = {});

}  // namespace opennpu
