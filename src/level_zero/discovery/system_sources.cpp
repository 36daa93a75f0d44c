#include "level_zero/discovery/system_sources.hpp"

#include "intel_compiler/client/location.hpp"
#include "level_zero/discovery/diagnosis.hpp"

namespace opennpu {

SharedLibrary SystemDriver::loader() const {
    SharedLibrary loader(ze::kLoaderName);
    // Our stand-in is there for Intel's plugin. A virtual NPU is never chosen silently.
    if (loader.find<void()>("opennpuVirtualOpen") != nullptr) {
        throw Error("The Level Zero loader of this process is OpenNPU's stand-in.", {},
                    "set OPENNPU_VIRTUAL to use it.");
    }
    return loader;
}

std::vector<ze::DriverHandle*> SystemDriver::drivers(const Api& api) const {
    std::vector<ze::DriverHandle*> found;
    ze::Result result = ze::Result::Uninitialized;
    if (api.zeInitDrivers != nullptr) {
        result = init_drivers(api, {}, found);
    }
    if (found.empty()) {  // An old driver knows only the old way to start.
        result = api.zeInit(ze::kNpuDrivers);
        result = result != ze::Result::Success ? result : fetch<decltype(found), std::uint32_t>(found, api.zeDriverGet);
    }
    if (result != ze::Result::Success) {
        throw Error("Level Zero finds no NPU driver with a device.", describe_result(result) + ".");
    }
    return found;
}

Error SystemDriver::explain_absence(const Error& cause) const {
    return explain_missing_device(cause, SystemTree::of_this_process(openvino_folder_));
}

vcl::Status CompilerFile::create(const SharedLibrary& library, const vcl::DeviceDesc& device, vcl::Compiler** compiler,
                                 vcl::LogHandle** log) const {
    const vcl::CompilerDesc desc;
    return library.require<decltype(vcl::vclCompilerCreate)>("vclCompilerCreate")(&desc, &device, compiler, log);
}

BridgeSource::BridgeSource() : CompilerFile(library_folder() / kBridgeLibrary, Rank::Usual) {}

SharedLibrary BridgeSource::library() const {
    if (find_intel_compilers().empty()) {  // Most machines, which then load nothing more.
        throw Error("Intel's compiler is not installed.", {}, kInstallAdvice);
    }
    return CompilerFile::library();
}

CompilerSource::Rank BridgeSource::rank() const {
    const auto look = [] {
        const std::vector<CompilerLocation> found = find_intel_compilers();
        return !found.empty() && found[0].is_openvinos ? Rank::Usual : Rank::Reserve;
    };
    return rank_of_first_.ensure(look).get();
}

}  // namespace opennpu
