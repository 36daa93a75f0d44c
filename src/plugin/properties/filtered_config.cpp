#include "plugin/properties/filtered_config.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "plugin/properties/npuw_keys.hpp"

namespace opennpu {

const CompilerSupport* FilteredConfig::compiler() const {
    if (compiler_ == nullptr && !no_compiler_) {
        try {
            compiler_ = &machine_.compiler_for(config_);
        } catch (const Error& error) {
            no_compiler_ = error;
        }
    }
    return compiler_;
}

bool FilteredConfig::holds(const DeviceCondition& condition) const {
    return condition.holds == nullptr || condition.holds(machine_.traits());
}

ov::Any FilteredConfig::value(const Option& option) const {
    // Asking for the traits loads the driver, which a stored value or a fixed default does not need.
    return config_.value(option,
                         option.computed_default != nullptr || option.getter != nullptr ? machine_.traits() : nullptr);
}

bool FilteredConfig::compiler_accepts(const Option& option) const {
    if (option.mode == Mode::RunTime || compiler() == nullptr) {
        return false;
    }
    return compiler_->lists_options() ? compiler_->accepts(option.key)
                                      : option.legacy_compiler && compiler_->version() >= *option.legacy_compiler;
}

bool FilteredConfig::compiler_accepts_anonymous(std::string_view key) const {
    return is_plain_key(key) && !is_npuw_key(key) && compiler() != nullptr && compiler_->lists_options() &&
           compiler_->accepts(key);
}

bool FilteredConfig::is_available(const Option& option) const {
    if (option.mode == Mode::CompileTime) {
        return holds(option.needs) && compiler_accepts(option);
    }
    return holds(option.needs) || compiler_accepts(option);
}

bool FilteredConfig::is_listed(const Option& option) const {
    return option.is_public && option.access != Access::PerCall && holds(option.listed_if) && is_available(option) &&
           (option.access == Access::WriteOnly || !value(option).empty());
}

Error FilteredConfig::why_unavailable(const Option& option) const {
    const std::string summary = fmt::format("{} is not available.", option.key);
    const auto because = [&](std::string_view needs, const Error& cause) {
        return Error(cause.kind(), summary, fmt::format("it needs {}. {}", needs, cause.reason()), cause.hint());
    };
    const char* update = "update the NPU driver, or leave the option out.";
    if (!holds(option.needs)) {
        return machine_.traits() == nullptr
                   ? because(option.needs.description, machine_.why_no_device())
                   : Error(summary, fmt::format("it needs {}, which this machine lacks.", option.needs.description),
                           update);
    }
    if (compiler() == nullptr) {
        return because("a compiler", *no_compiler_);
    }
    const Version found = compiler_->version();
    if (!found) {
        return Error(summary, "it needs a compiler, and the driver has none.",
                     "install the driver's compiler package.");
    }
    if (option.legacy_compiler > found) {
        return Error(summary,
                     fmt::format("compiler {} is needed, and {} was found.", option.legacy_compiler->short_text(),
                                 found.short_text()),
                     update);
    }
    return Error(
        summary,
        fmt::format("the {} compiler, version {}, does not accept it.", compiler_->type_name(), found.short_text()),
        update);
}

Error FilteredConfig::why_unknown(std::string_view key, std::vector<std::string> other_keys) const {
    const std::string summary = fmt::format("{} is not a property of NPU.", quote(key));
    for (const Option& option : config_.desc().rows()) {
        other_keys.emplace_back(option.key);
    }
    if (compiler() != nullptr) {
        const std::vector<std::string> listed = compiler_->listed_options();
        other_keys.insert(other_keys.end(), listed.begin(), listed.end());
    }
    const auto meant = nearest(key, other_keys);
    return Error(summary,
                 compiler() != nullptr ? "neither the plugin nor the compiler knows it."
                                       : "the plugin does not know it, and there is no compiler to ask.",
                 meant ? fmt::format("did you mean {}?", *meant) : "`opennpu properties` lists the keys.");
}

ov::Any FilteredConfig::read(const Option& option) const {
    if (!is_available(option)) {
        throw why_unavailable(option);
    }
    if (option.access == Access::WriteOnly || option.access == Access::PerCall) {
        return {};
    }
    ov::Any found = value(option);
    if (found.empty()) {
        const Error cause =
            machine_.traits() == nullptr ? machine_.why_no_device() : Error("It has no default.", {}, "set it.");
        throw cause.behind(fmt::format("{} has no value.", option.key));
    }
    return found;
}

std::map<std::string, std::string, std::less<>> FilteredConfig::compiler_options() const {
    std::map<std::string, std::string, std::less<>> options;
    for (const auto& [key, setting] : config_.settings()) {
        const Option* option = setting->option;
        if (option != nullptr ? is_available(*option) && compiler_accepts(*option) : compiler_accepts_anonymous(key)) {
            options[key] = setting->text;
        }
    }
    return options;
}

}  // namespace opennpu
