#include "level_zero/discovery/system_sources.hpp"

#include "level_zero/discovery/diagnosis.hpp"

namespace opennpu {

SharedLibrary SystemDriver::loader() const {
    SharedLibrary loader(ze::kLoaderName);
    // Our stand-in for the loader may have been loaded for Intel's plugin. Using it would choose a virtual NPU in
    // silence.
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
        const ze::InitDriversDesc desc;
        result = fetch(found, [&](auto* count, auto* handles) { return api.zeInitDrivers(count, handles, &desc); });
    }
    // An old driver or loader can only be started with zeInit.
    if (found.empty()) {
        result = api.zeInit(ze::kNpuDrivers);
        result = result != ze::Result::Success ? result : fetch(found, api.zeDriverGet);
    }
    if (result != ze::Result::Success) {
        throw Error("Level Zero finds no NPU driver with a device.", describe_result(result) + ".");
    }
    return found;
}

Error SystemDriver::explain_absence(const Error& cause) const {
    for (const Layer& layer : diagnose(SystemTree::of_this_process(openvino_folder_))) {
        if (!layer.healthy) {
            return Error(ErrorKind::NoDevice, "There is no NPU.", layer.name + ": " + layer.finding, layer.fix);
        }
    }
    return Error(ErrorKind::NoDevice, "There is no NPU.", cause.reason(),
                 cause.hint().empty() ? "run `opennpu doctor`." : cause.hint());
}

}  // namespace opennpu
