#include "core/driver/virtual_machine.hpp"

#include "core/base/error.hpp"

namespace opennpu {
namespace {

SharedLibrary virtual_library() { return SharedLibrary(library_folder() / virtual_abi::kLibraryName); }

Error last_virtual_error(const SharedLibrary& library) {
    return Error::from_text(
        library.require<decltype(virtual_abi::opennpuVirtualLastError)>("opennpuVirtualLastError")());
}

}  // namespace

VirtualMachine::VirtualMachine(const std::string& profile)
    : library_(virtual_library()),
      machine_(library_.require<decltype(virtual_abi::opennpuVirtualOpen)>("opennpuVirtualOpen")(profile.c_str()),
               library_.require<decltype(virtual_abi::opennpuVirtualClose)>("opennpuVirtualClose")) {
    if (!machine_) {
        throw last_virtual_error(library_);
    }
}

void VirtualMachine::choose_default(const std::string& profile) {
    const SharedLibrary library = virtual_library();
    if (!library.require<decltype(virtual_abi::opennpuVirtualSetDefault)>("opennpuVirtualSetDefault")(
            profile.c_str())) {
        throw last_virtual_error(library);
    }
}

}  // namespace opennpu
