#pragma once

#include <memory>

#include "core/abi/virtual_npu.hpp"
#include "core/base/shared_library.hpp"

namespace opennpu {

/// All that we know of the virtual NPU: which library to open, and how to name a machine to it.
class VirtualMachine {
public:
    /// Throws `Error` if the profile is refused.
    explicit VirtualMachine(const std::string& profile);

    /// It holds the driver and the compiler.
    const SharedLibrary& library() const { return library_; }
    virtual_abi::Machine* handle() const { return machine_.get(); }

    /// Makes this profile the one that Intel's plugin, or the real loader, finds in this process.
    static void choose_default(const std::string& profile);

private:
    SharedLibrary library_;
    std::unique_ptr<virtual_abi::Machine, void (*)(virtual_abi::Machine*)> machine_;
};

}  // namespace opennpu
