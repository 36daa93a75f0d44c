#include "tools/models/core_setup.hpp"

#include "tools/machines/local_machine.hpp"

namespace opennpu {

ov::Core make_core(PluginChoice plugin, const std::optional<std::string>& profile) {
    if (plugin == PluginChoice::Intel) {
        const std::string name = profile.value_or(profile_from_environment());
        return name.empty() ? ov::Core() : ov::Core(intel_plugins_xml(name).string());
    }
    ov::Core core(our_plugins_xml().string());
    if (profile) {
        core.get_versions("NPU");  // Until the plugin is loaded, the core only notes a property.
        core.set_property("NPU", {{"OPENNPU_VIRTUAL", *profile}});
    }
    return core;
}

std::string requirements_of(const ov::CompiledModel& compiled) {
    try {
        return compiled.get_property("RUNTIME_REQUIREMENTS").as<std::string>();
    } catch (const ov::Exception&) {
        return {};
    }
}

}  // namespace opennpu
