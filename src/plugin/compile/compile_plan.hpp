// Turns the settings of one call into a compiler, a target platform and the options that the compiler is given.
#pragma once

#include "formats/port.hpp"
#include "plugin/device/settings.hpp"

namespace opennpu {

/// A plan refers to its settings, which must outlive it. Making one may open the device and load a compiler.
struct CompilePlan {
    /// Throws `Error` if there is no compiler or no target, or if an option does not fit the target.
    explicit CompilePlan(const Settings& given);

    /// The options for a compile. `plugin_runs_batch` says that `split_batch` has reshaped the model for one item.
    OptionTexts compile_options(bool plugin_runs_batch) const;
    /// The options for asking which operations the compiler supports.
    OptionTexts query_options() const;
    /// The settings with each automatic choice filled in, as the compiled model reports them.
    Settings resolved_settings() const;
    /// Chooses how the model reaches the compiler, and adds that to `options`. Returns true for `serialize_addresses`,
    /// and false for a copy of the weights. Throws `Error` if the settings demand addresses in vain.
    bool choose_serializer(const ov::Model& model, OptionTexts& options) const;

    const Settings& settings;
    const CompilerAdapter& compiler;
    const std::string target;
    /// Whether the target is this machine's NPU.
    const bool targets_device;

private:
    void add_if_accepted(OptionTexts& options, const Option& option, const std::string& value) const;
};

}  // namespace opennpu
