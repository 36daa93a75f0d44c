// Where a driver and a compiler library come from. Past these two interfaces there is only Level Zero and VCL.
#pragma once

#include <vector>

#include "level_zero/declarations/vcl.hpp"
#include "level_zero/wrappers/api.hpp"

namespace opennpu {

/// Opens nothing until it is asked. Thread-safe.
class DriverSource {
public:
    virtual ~DriverSource() = default;

    /// Throws `Error` if what names this source is itself refused. That says nothing of whether it has a device.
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

/// Opens nothing until it is asked. Thread-safe.
class CompilerSource {
public:
    virtual ~CompilerSource() = default;

    /// The library with VCL's functions. Throws `Error`.
    virtual SharedLibrary library() const = 0;
    /// Does what `vclCompilerCreate` does.
    virtual vcl::Status create(const SharedLibrary& library, const vcl::DeviceDesc& device, vcl::Compiler** compiler,
                               vcl::LogHandle** log) const = 0;
    /// Its place beside the driver's compiler, where either would do.
    enum class Rank {
        /// Only if the driver has none, since that one's blobs always fit its driver.
        Reserve,
        Usual,
        /// The user named it, so it is not passed over in silence.
        Named,
        /// Even on a device for which the driver's is the default.
        Always,
    };
    virtual Rank rank() const { return Rank::Usual; }
    /// Whether any model can be put before it, since a crash would not reach this process.
    virtual bool is_isolated() const { return false; }
};

struct Sources {
    std::shared_ptr<const DriverSource> driver;
    std::shared_ptr<const CompilerSource> compiler;
};

}  // namespace opennpu
