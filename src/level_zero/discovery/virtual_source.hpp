#pragma once

#include "level_zero/declarations/virtual_npu.hpp"
#include "level_zero/wrappers/sources.hpp"
#include "os/lazy.hpp"

namespace opennpu {

/// Provides the driver and the compiler of one virtual machine. It makes the machine on first use, and owns it.
class VirtualSource final : public DriverSource, public CompilerSource {
public:
    explicit VirtualSource(std::string profile) : profile_(std::move(profile)) {}

    /// Makes this profile the one that Intel's plugin, or the real loader, finds in this process.
    static void choose_default(const std::string& profile);

    void require_valid() const override { machine(); }
    SharedLibrary loader() const override { return SharedLibrary(library_folder() / virtual_abi::kLibraryName); }
    std::vector<ze::DriverHandle*> drivers(const Api& api) const override;
    void show_to_intels_plugin() const override;
    Error explain_absence(const Error& cause) const override;

    SharedLibrary library() const override { return loader(); }
    vcl::Status create(const SharedLibrary& library, const vcl::DeviceDesc& device, vcl::Compiler** compiler,
                       vcl::LogHandle** log) const override;
    Rank rank() const override { return is_isolated() ? Rank::Always : Rank::Usual; }
    /// True if the machine has Intel's compiler behind it, which runs in a process of its own.
    bool is_isolated() const override;

private:
    using OwnedMachine = std::unique_ptr<virtual_abi::MachineHandle, void (*)(virtual_abi::MachineHandle*)>;

    virtual_abi::MachineHandle* machine() const;

    std::string profile_;
    mutable Lazy<OwnedMachine> machine_;
    mutable Lazy<bool> has_real_compiler_;
};

}  // namespace opennpu
