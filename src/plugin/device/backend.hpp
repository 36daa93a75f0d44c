#pragma once

#include "os/lazy.hpp"
#include "plugin/compile/compiler_adapter.hpp"
#include "plugin/properties/filtered_config.hpp"

namespace opennpu {

/// The platform that DEVICE_ID names. Empty if it is not set, or is the number of the one device.
std::string platform_of_device_id(const Config& config);

/// One machine: its device and its two compilers, each opened when it is first needed. Thread-safe.
class Backend final : public MachineSupport {
public:
    explicit Backend(Sources sources) : sources_(std::move(sources)) {}

    /// As `DriverSource::require_valid`.
    void require_valid() const { sources_.driver->require_valid(); }

    /// As `DriverSource::show_to_intels_plugin`.
    void show_to_intels_plugin() const { sources_.driver->show_to_intels_plugin(); }

    const DeviceTraits* traits() const override;
    Error why_no_device() const override;
    const CompilerAdapter& compiler_for(const Config& config) const override;

    /// Null if there is no device. Otherwise it lives as long as this backend.
    const Device* find_device() const;
    /// The device that DEVICE_ID selects. Throws `Error` if there is none.
    const Device& device(const Config& config) const;
    /// The architecture that `config` compiles for. Empty if nothing names one.
    std::string target(const Config& config) const;
    /// Whether what is compiled for `config` is meant for the device that is here.
    bool targets_device(const Config& config) const;

    /// The context that all models share. One whose device was lost is replaced. Throws `Error` if there is no device.
    std::shared_ptr<Context> context() const;
    /// Applies to the present context and to any that replaces it.
    void disable_idle_pruning(bool disabled);

private:
    struct OpenDevice {
        std::shared_ptr<const Device> device;
        DeviceTraits traits;
    };

    const Lazy<OpenDevice>& open_device() const;
    /// Throws `why_no_device()` if there is none.
    const std::shared_ptr<const Device>& require_device() const;
    const Lazy<std::unique_ptr<CompilerAdapter>>& plugin_compiler() const;
    const CompilerAdapter& driver_compiler(const Config& config) const;

    Sources sources_;
    mutable Lazy<OpenDevice> device_;
    mutable Lazy<Error> diagnosis_;
    mutable Lazy<std::unique_ptr<CompilerAdapter>> driver_compiler_;
    mutable Lazy<std::unique_ptr<CompilerAdapter>> plugin_compiler_;

    mutable ForkSafe<> context_mutex_;
    mutable std::shared_ptr<Context> context_;
    mutable std::shared_ptr<void> pruning_hold_;
};

}  // namespace opennpu
