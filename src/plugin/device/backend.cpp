#include "plugin/device/backend.hpp"

#include <fmt/format.h>

#include "compat/platforms.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {

std::string platform_of_device_id(const Config& config) {
    const std::string named = platform_named(config.get<std::string>(Key("DEVICE_ID")));
    return named == "0" ? "" : named;
}

const Lazy<Backend::OpenDevice>& Backend::open_device() const {
    return device_.ensure([&] {
        const auto device = std::make_shared<const Device>(sources_.driver);
        return OpenDevice{device,
                          {.architecture = device->facts().platform,
                           .tiles = device->properties().tiles,
                           .stepping = device->properties().revision,
                           .graph_extension = device->extension(ze::kGraphExtension),
                           .queue_extension = device->extension(ze::kQueueExtension),
                           .context_extension = device->extension(ze::kContextExtension)}};
    });
}

const DeviceTraits* Backend::traits() const {
    const OpenDevice* open = open_device().find();
    return open != nullptr ? &open->traits : nullptr;
}

const Device* Backend::find_device() const {
    const OpenDevice* open = open_device().find();
    return open != nullptr ? open->device.get() : nullptr;
}

const std::shared_ptr<const Device>& Backend::require_device() const {
    const OpenDevice* open = open_device().find();
    return open != nullptr ? open->device : throw why_no_device();
}

Error Backend::why_no_device() const {
    // The diagnosis is stored as a failure of the `Lazy`, so that it expires like the failure that it explains.
    return diagnosis_.ensure([&]() -> Error { throw sources_.driver->explain_absence(device_.error()); }).error();
}

const Device& Backend::device(const Config& config) const {
    const Device& found = *require_device();
    const auto& id = config.get<std::string>(Key("DEVICE_ID"));
    if (const std::string named = platform_of_device_id(config); !named.empty() && named != found.facts().platform) {
        throw Error(ErrorKind::NoDevice, fmt::format("There is no NPU with the DEVICE_ID {}.", quote(id)),
                    fmt::format("this machine has {}.", found.facts().platform), "leave DEVICE_ID empty.")
            .about("DEVICE_ID");
    }
    return found;
}

std::string Backend::target(const Config& config) const {
    std::string named = platform_named(config.get<std::string>(Key("NPU_PLATFORM")));
    if (named.empty() || named == kAutoDetect) {
        named = platform_of_device_id(config);
    }
    return named.empty() && traits() != nullptr ? traits()->architecture : named;
}

bool Backend::targets_device(const Config& config) const {
    return traits() != nullptr && (traits()->architecture == kAutoDetect || traits()->architecture == target(config));
}

const Lazy<std::unique_ptr<CompilerAdapter>>& Backend::plugin_compiler() const {
    return plugin_compiler_.ensure([&] {
        require_valid();
        try {
            return open_plugin_compiler(sources_.compiler);
        } catch (const Error& error) {
            const std::string other_ways = fmt::format(
                "set OPENNPU_COMPILER_LIBRARY to Intel's {}, which comes in OpenVINO's archives; or on a machine with "
                "an NPU, use NPU_COMPILER_TYPE=DRIVER.",
                vcl::kLibraryName);
            throw Error(ErrorKind::NoCompiler, "There is no compiler in the plugin.", error.reason(),
                        error.hint().empty() ? other_ways : error.hint() + " Or " + other_ways);
        }
    });
}

const CompilerAdapter& Backend::driver_compiler(const Config& config) const {
    const auto& device = require_device();
    if (!targets_device(config)) {
        throw Error(fmt::format("The driver's compiler cannot compile for {}.", quote(target(config))),
                    fmt::format("it serves only its own device, {}.", traits()->architecture),
                    "use NPU_COMPILER_TYPE=PLUGIN.");
    }
    return *driver_compiler_.ensure([&] { return open_driver_compiler(device); }).get();
}

const CompilerAdapter& Backend::compiler_for(const Config& config) const {
    using ov::intel_npu::CompilerType;
    using Rank = CompilerSource::Rank;
    const auto type = config.get<CompilerType>(Key("NPU_COMPILER_TYPE"));
    if (type == CompilerType::DRIVER) {
        return driver_compiler(config);
    }
    const Rank rank = sources_.compiler->rank();
    if (type == CompilerType::PLUGIN || rank == Rank::Always) {
        return *plugin_compiler().get();
    }
    // The rest is PREFER_PLUGIN, whose rules docs/properties.md gives.
    if (targets_device(config)) {
        const bool suits = suits_plugin_compiler(traits()->architecture);
        if (suits && rank == Rank::Named) {
            return *plugin_compiler().get();
        }
        const bool is_wanted = rank == Rank::Reserve ? !find_device()->compiler_version() : suits;
        return is_wanted && plugin_compiler().find() != nullptr ? *plugin_compiler().get() : driver_compiler(config);
    }
    // Only the compiler in the plugin serves another platform. But a user who has named no platform and no compiler is
    // better told that the device is missing.
    if (plugin_compiler().find() == nullptr && rank != Rank::Named && target(config).empty()) {
        throw why_no_device();
    }
    return *plugin_compiler().get();
}

std::shared_ptr<Context> Backend::context() const {
    const auto& device = require_device();
    const std::scoped_lock lock(context_mutex_);
    if (!context_ || context_->is_lost()) {
        auto fresh = std::make_shared<Context>(device);
        pruning_hold_ = pruning_hold_ ? fresh->disable_idle_pruning() : nullptr;
        context_ = std::move(fresh);
    }
    return context_;
}

void Backend::disable_idle_pruning(bool disabled) {
    auto hold = disabled && traits() != nullptr ? context()->disable_idle_pruning() : nullptr;
    const std::scoped_lock lock(context_mutex_);
    pruning_hold_.swap(hold);
}

}  // namespace opennpu
