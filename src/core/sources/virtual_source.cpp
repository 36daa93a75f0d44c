#include "core/sources/virtual_source.hpp"

#define OPENNPU_VIRTUAL(library, name) (library).require<decltype(virtual_abi::name)>(#name)

namespace opennpu {
namespace {

SharedLibrary virtual_library() { return SharedLibrary(library_folder() / virtual_abi::kLibraryName); }

Error last_virtual_error(const SharedLibrary& library) {
    return Error::from_text(OPENNPU_VIRTUAL(library, opennpuVirtualLastError)());
}

}  // namespace

void VirtualSource::choose_default(const std::string& profile) {
    const SharedLibrary library = virtual_library();
    if (!OPENNPU_VIRTUAL(library, opennpuVirtualSetDefault)(profile.c_str())) {
        throw last_virtual_error(library);
    }
}

virtual_abi::Machine* VirtualSource::machine() const {
    const auto open = [&] {
        const SharedLibrary library = loader();
        OwnedMachine opened(OPENNPU_VIRTUAL(library, opennpuVirtualOpen)(profile_.c_str()),
                            OPENNPU_VIRTUAL(library, opennpuVirtualClose));
        return opened ? std::move(opened) : throw last_virtual_error(library);
    };
    return machine_.ensure(open).get().get();
}

SharedLibrary VirtualSource::loader() const { return virtual_library(); }

std::vector<ze::Driver*> VirtualSource::drivers(const Api& api) const {
    virtual_abi::MachineDesc named;
    named.machine = machine();
    ze::InitDriversDesc desc;
    desc.next = &named;
    std::vector<ze::Driver*> found;
    if (init_drivers(api, desc, found) != ze::Result::Success) {
        throw Error("The virtual NPU's profile has no driver.", {}, "choose another profile.");
    }
    return found;
}

Error VirtualSource::explain_absence(const Error& cause) const {
    return Error("There is no NPU.", cause.reason(), cause.hint());
}

vcl::Result VirtualSource::create(const SharedLibrary& library, const vcl::DeviceDesc& /*device*/,
                                  vcl::Compiler** compiler, vcl::LogHandle** log) const {
    return OPENNPU_VIRTUAL(library, opennpuVirtualCompilerCreate)(machine(), compiler, log);
}

}  // namespace opennpu

#undef OPENNPU_VIRTUAL
