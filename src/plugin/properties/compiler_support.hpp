#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/version.hpp"

namespace opennpu {

/// Tells which options one compiler takes, and so which compile-time options exist. Thread-safe.
class CompilerSupport {
public:
    virtual ~CompilerSupport() = default;

    /// "PLUGIN" or "DRIVER".
    virtual std::string_view type_name() const = 0;
    /// Zero for a driver whose compiler is not installed.
    virtual Version version() const = 0;
    /// False for a driver that is too old to list them. `Option::legacy_compiler` and the version then decide.
    virtual bool lists_options() const = 0;
    /// The options that the compiler lists. It may also accept private ones that it does not list.
    virtual std::vector<std::string> listed_options() const = 0;
    /// Call this only if `lists_options()`.
    virtual bool accepts(std::string_view key) const = 0;
};

}  // namespace opennpu
