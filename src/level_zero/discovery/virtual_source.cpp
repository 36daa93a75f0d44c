#include "level_zero/discovery/virtual_source.hpp"

#define OPENNPU_VIRTUAL(library, name) (library).require<decltype(virtual_abi::name)>(#name)

namespace opennpu {
namespace {

Error last_virtual_error(const SharedLibrary& library) {
    return Error::from_text(OPENNPU_VIRTUAL(library, opennpuVirtualLastError)());
}

}  // namespace

void VirtualSource::choose_default(const std::string& profile) {
    const SharedLibrary library = VirtualSource(profile).loader();
    if (!OPENNPU_VIRTUAL(library, opennpuVirtualSetDefault)(profile.c_str())) {
        throw last_virtual_error(library);
    }
}

void VirtualSource::show_to_intels_plugin() const {
    choose_default(profile_);
    if (const auto loader = SharedLibrary::if_loaded(ze::kLoaderName);
        loader && loader->find<void>("opennpuVirtualOpen") == nullptr) {
        throw Error("Intel's plugin cannot be given a virtual NPU in this process.",
                    "the real Level Zero loader is already loaded.",
                    "ask for it before anything lists or uses NPU or GPU devices, or use `opennpu exec`.");
    }
    const SharedLibrary stand_in(library_folder() / virtual_abi::kStandInLoaderName);
}

virtual_abi::MachineHandle* VirtualSource::machine() const {
    const auto open = [&] {
        const SharedLibrary library = loader();
        OwnedMachine opened(OPENNPU_VIRTUAL(library, opennpuVirtualOpen)(profile_.c_str()),
                            OPENNPU_VIRTUAL(library, opennpuVirtualClose));
        return opened ? std::move(opened) : throw last_virtual_error(library);
    };
    return machine_.ensure(open).get().get();
}

std::vector<ze::DriverHandle*> VirtualSource::drivers(const Api& api) const {
    virtual_abi::MachineDesc named;
    named.machine = machine();
    ze::InitDriversDesc desc;
    desc.next = &named;
    std::vector<ze::DriverHandle*> found;
    const auto start = [&](auto* count, auto* handles) { return api.zeInitDrivers(count, handles, &desc); };
    if (fetch(found, start) != ze::Result::Success) {
        throw Error("The virtual NPU's profile has no driver.", {}, "choose another profile.");
    }
    return found;
}

bool VirtualSource::is_isolated() const {
    const bool* known =
        has_real_compiler_.ensure([&] { return OPENNPU_VIRTUAL(loader(), opennpuVirtualHasRealCompiler)(machine()); })
            .find();
    return known != nullptr && *known;
}

Error VirtualSource::explain_absence(const Error& cause) const {
    return Error(ErrorKind::NoDevice, "There is no NPU.", cause.reason(), cause.hint());
}

vcl::Status VirtualSource::create(const SharedLibrary& library, const vcl::DeviceDesc& /*device*/,
                                  vcl::Compiler** compiler, vcl::LogHandle** log) const {
    return OPENNPU_VIRTUAL(library, opennpuVirtualCompilerCreate)(machine(), compiler, log);
}

}  // namespace opennpu

#undef OPENNPU_VIRTUAL
