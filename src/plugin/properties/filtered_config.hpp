#pragma once

#include <map>

#include "base/error.hpp"
#include "plugin/properties/compiler_support.hpp"
#include "plugin/properties/config.hpp"

namespace opennpu {

/// The device and the compilers of one machine. Any call may load a driver or a compiler, so callers ask only for what
/// they need. Thread-safe.
class MachineSupport {
public:
    virtual ~MachineSupport() = default;

    /// Null if there is no device; `why_no_device` then gives the cause and the fix.
    virtual const DeviceTraits* traits() const = 0;
    virtual Error why_no_device() const = 0;
    /// The compiler that `config` selects. Throws `Error` if there is none.
    virtual const CompilerSupport& compiler_for(const Config& config) const = 0;
};

/// A `Config` seen through what a machine supports. It refers to both, which must outlive it. It remembers the
/// compiler that it finds, so it is not thread-safe, and is meant to live for one call.
class FilteredConfig {
public:
    FilteredConfig(const Config& config, const MachineSupport& machine) : config_(config), machine_(machine) {}

    bool has_compiler() const { return compiler() != nullptr; }
    /// Whether the option exists on this machine, with the selected compiler.
    bool is_available(const Option& option) const;
    /// Whether SUPPORTED_PROPERTIES names it.
    bool is_listed(const Option& option) const;
    /// Whether the selected compiler takes it. False if there is no compiler.
    bool compiler_accepts(const Option& option) const;
    bool compiler_accepts_anonymous(std::string_view key) const;

    /// The error for an option that is not available. It names what is missing.
    Error why_unavailable(const Option& option) const;
    /// The error for a key that neither the table nor the compiler knows. It suggests the nearest of their keys and of
    /// `other_keys`.
    Error why_unknown(std::string_view key, std::vector<std::string> other_keys) const;

    /// Throws `Error` if the option is unavailable or has no value.
    ov::Any read(const Option& option) const;

    /// Each option that was set and that the compiler takes, anonymous ones too.
    std::map<std::string, std::string, std::less<>> compiler_options() const;

private:
    const CompilerSupport* compiler() const;
    bool holds(const DeviceCondition& condition) const;
    ov::Any value(const Option& option) const;

    const Config& config_;
    const MachineSupport& machine_;
    mutable const CompilerSupport* compiler_ = nullptr;
    mutable std::optional<Error> no_compiler_;
};

}  // namespace opennpu
