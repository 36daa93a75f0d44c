#pragma once

#include "family/abi/openvino_plugin.hpp"
#include "family/plugin/settings.hpp"

namespace opennpu {

/// Whether this compile is of a whole model that NPUW is to split.
bool asks_for_npuw(const Config& config);

/// The NPUW in Intel's plugin library. It splits a model into static parts, and compiles, imports and runs each through
/// the core, and so through our plugin. The library is loaded when it is first needed. Thread-safe.
class Npuw {
public:
    explicit Npuw(const ov::IPlugin& owner) : owner_(owner) {}

    /// Throws `Error` if the library is missing, or cannot be given the device.
    const ov::IPlugin& plugin(const Settings& settings) const;
    /// A call's own properties, with those for NPUW that were set on the core.
    static ov::AnyMap properties(const Settings& settings, ov::AnyMap of_call);

private:
    const ov::IPlugin& owner_;
    mutable Lazy<std::shared_ptr<ov::IPlugin>> plugin_;
};

}  // namespace opennpu
