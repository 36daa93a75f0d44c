// What the properties ask of a compiler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/version.hpp"

namespace opennpu {

/// What one compiler takes. Thread-safe.
class CompilerSupport {
public:
    virtual ~CompilerSupport() = default;

    /// "PLUGIN" or "DRIVER".
    virtual std::string_view type_name() const = 0;
    /// Zero for a driver whose compiler is not installed.
    virtual Version version() const = 0;
    /// False on a legacy driver, where the version decides.
    virtual bool lists_options() const = 0;
    /// It may accept more.
    virtual std::vector<std::string> listed_options() const = 0;
    /// Only if it lists its options.
    virtual bool accepts(std::string_view key) const = 0;
};

}  // namespace opennpu
