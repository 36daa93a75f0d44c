#include "family/plugin/npuw.hpp"

#include <fmt/format.h>

#include "core/releases/installation.hpp"
#include "family/config/npuw_keys.hpp"
#include "family/config/option_table.hpp"
#include "family/model/openvino_library.hpp"

namespace opennpu {
namespace {

SharedLibrary intels_library() {
    const std::filesystem::path folder = openvino_library().parent_path();
    try {
        return SharedLibrary(folder / "." / "." / kIntelPlugin);  // `opennpu exec` redirects any other spelling to us.
    } catch (const Error& error) {
        throw Error(fmt::format("NPUW is part of Intel's {}, which cannot be loaded.", kIntelPlugin), error.detail(),
                    "install OpenVINO with its NPU plugin, or compile a static model without NPU_USE_NPUW.");
    }
}

}  // namespace

bool asks_for_npuw(const Config& config) {
    return config.get<bool>(Key("NPU_USE_NPUW")) && !config.get<bool>(Key("NPU_PART_OF_SPLIT_MODEL"));
}

const ov::IPlugin& Npuw::plugin(const Settings& settings) const {
    settings.backend->show_to_intels_plugin();
    const auto create = [&] {
        const SharedLibrary library = intels_library();
        if (library.find<void()>("opennpu_unfinished_tasks") != nullptr) {
            throw Error(fmt::format("NPUW is part of Intel's {}, which cannot be loaded.", kIntelPlugin),
                        "that file has been replaced with OpenNPU's.", "put Intel's back, and use `opennpu exec`.");
        }
        std::shared_ptr<ov::IPlugin> plugin;
        library.require<void(std::shared_ptr<ov::IPlugin>&)>("create_plugin_engine")(plugin);
        plugin->set_device_name(owner_.get_device_name());
        plugin->set_core(owner_.get_core());
        return plugin;
    };
    return *plugin_.ensure(create).get();
}

ov::AnyMap Npuw::properties(const Settings& settings, ov::AnyMap of_call) {
    for (const auto& setting : settings.config.settings()) {
        // NPUW stores and reads weights of its own, beside the parts.
        constexpr std::array kForNpuwToo{"CACHE_ENCRYPTION_CALLBACKS", "CACHE_MODE", "WEIGHTS_PATH"};
        if (is_npuw_key(setting->key) || std::count(kForNpuwToo.begin(), kForNpuwToo.end(), setting->key) != 0) {
            of_call.emplace(setting->key, setting->value);
        }
    }
    of_call["NPU_USE_NPUW"] = true;
    of_call["NPU_PART_OF_SPLIT_MODEL"] = true;  // NPUW passes on to the parts every key that starts with NPU_.
    return of_call;
}

}  // namespace opennpu
