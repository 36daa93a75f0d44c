// Where a driver and a compiler library come from. Code that holds these two interfaces sees only Level Zero and VCL,
// and cannot tell a real NPU from a virtual one. level_zero/discovery implements them.
#pragma once

#include "level_zero/declarations/vcl.hpp"
#include "level_zero/wrappers/api.hpp"

namespace opennpu {

/// Provides a Level Zero driver. It opens nothing until it is asked. Thread-safe.
class DriverSource {
public:
    virtual ~DriverSource() = default;

    /// Throws `Error` if the source was named wrongly, as with an unknown profile. A valid one may still lack a device.
    virtual void require_valid() const {}
    /// The library with Level Zero's functions. Throws `Error`.
    virtual SharedLibrary loader() const = 0;
    /// Starts Level Zero. Throws `Error` if it has no driver.
    virtual std::vector<ze::DriverHandle*> drivers(const Api& api) const = 0;
    /// Lets Intel's plugin find the same device in this process. Throws `Error`.
    virtual void show_to_intels_plugin() const {}
    /// What a user should be told when opening the device has failed with `cause`.
    virtual Error explain_absence(const Error& cause) const = 0;
};

/// Provides a compiler library. It opens nothing until it is asked. Thread-safe.
class CompilerSource {
public:
    virtual ~CompilerSource() = default;

    /// The library with VCL's functions. Throws `Error`.
    virtual SharedLibrary library() const = 0;
    /// Does what `vclCompilerCreate` does.
    virtual vcl::Status create(const SharedLibrary& library, const vcl::DeviceDesc& device, vcl::Compiler** compiler,
                               vcl::LogHandle** log) const = 0;
    /// How this compiler ranks against the one in the driver, where either would do.
    enum class Rank {
        /// Used only if the driver has no compiler, since the driver's own blobs always fit it.
        Reserve,
        /// Used on the devices for which a compiler in the plugin is the default.
        Usual,
        /// The user named this compiler, so it is never passed over in silence.
        Named,
        /// Used even on a device for which the driver's compiler is the default.
        Always,
    };
    virtual Rank rank() const { return Rank::Usual; }
    /// Whether the compiler runs in another process, so that a model which crashes it does no harm here.
    virtual bool is_isolated() const { return false; }
};

struct Sources {
    std::shared_ptr<const DriverSource> driver;
    std::shared_ptr<const CompilerSource> compiler;
};

}  // namespace opennpu
