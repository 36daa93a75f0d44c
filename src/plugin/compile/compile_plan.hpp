#pragma once

#include "formats/port.hpp"
#include "plugin/device/settings.hpp"

namespace opennpu {

/// What a call's settings come to for the compiler.
struct CompilePlan {
    /// Throws `Error` if there is no compiler or no target, or if an option does not fit the target.
    explicit CompilePlan(const Settings& given);

    /// `plugin_runs_batch` is as in `SplitBatch`.
    OptionTexts compile_options(bool plugin_runs_batch) const;
    OptionTexts query_options() const;
    /// The settings as the compiled model reports them.
    Settings resolved_settings() const;
    bool asks_for_weightless() const;
    /// Notes in `options` how the model will reach the compiler. True for an `AddressedModel`.
    bool choose_serializer(const ov::Model& model, OptionTexts& options) const;

    const Settings& settings;
    const CompilerAdapter& compiler;
    const std::string target;
    const bool targets_device;

private:
    void add_if_accepted(OptionTexts& options, const Option& option, const std::string& value) const;
};

}  // namespace opennpu
