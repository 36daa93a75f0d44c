// OpenVINO's C++ interface changes with each minor release, and not with a patch. So whatever uses it is built once
// for each family of releases. cmake/Families.cmake has the table.
#pragma once

#include <span>

#include "base/error.hpp"
#include "base/version.hpp"

namespace opennpu {

struct Family {
    /// The name that ends the file names of this family's libraries.
    const char* name;
    /// The release whose headers it is built with. It serves every patch of that minor release.
    Version release;
    /// Whether its std::string is that of C++11.
    bool new_strings;
    /// Whether this installation has the family's libraries. A developer's build has only one family.
    bool is_built;

    bool serves(Version other) const { return other.packed() == release.packed(); }
};

/// All known families, built or not, the oldest first.
std::span<const Family> families();

/// The minor releases that this installation serves: "2026.4, 2026.5".
std::string served_releases();
/// A hint that tells the user how to get a release that is served.
std::string served_release_advice();
/// The error for an OpenVINO that this installation does not serve. `found` says what the program has.
Error unserved_release(const std::string& found);

}  // namespace opennpu
