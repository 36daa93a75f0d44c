// The exports that let this library stand in for the Level Zero loader, on a machine that has none.
#include "base/text.hpp"
#include "base/version.hpp"
#include "level_zero/entry_points/entry_point.hpp"

namespace opennpu::ze {

Result zelGetLoaderVersion(LoaderVersion* version) {
    return guarded([&] {
        to_field(deref(version).component, "loader");
        version->api = Version{1, 16}.packed();
        version->library = {1, 29, 0};  // The first loader with runtime requirements.
    });
}

Result zelLoaderGetVersions(std::size_t* count, LoaderVersion* versions) {
    LoaderVersion version{};
    zelGetLoaderVersion(&version);
    return guarded([&] { answer(std::span(&version, 1), count, versions); });
}

// Intel's plugin refuses a loader that lacks any of these, though it runs models without them
// (openvinotoolkit/openvino, src/plugins/intel_npu/src/utils/include/intel_npu/utils/zero/zero_api.hpp).
#define OPENNPU_NOT_OFFERED(name) \
    extern "C" [[gnu::visibility("default")]] Result ze##name() { return Result::UnsupportedFeature; }

OPENNPU_NOT_OFFERED(CommandListAppendImageCopy)
OPENNPU_NOT_OFFERED(CommandListAppendImageCopyFromMemory)
OPENNPU_NOT_OFFERED(CommandListAppendImageCopyToMemory)
OPENNPU_NOT_OFFERED(CommandListAppendLaunchKernel)
OPENNPU_NOT_OFFERED(CommandListAppendMemoryFill)
OPENNPU_NOT_OFFERED(CommandListCreateImmediate)
OPENNPU_NOT_OFFERED(CommandListHostSynchronize)
OPENNPU_NOT_OFFERED(DeviceGetCacheProperties)
OPENNPU_NOT_OFFERED(DeviceGetComputeProperties)
OPENNPU_NOT_OFFERED(DeviceGetImageProperties)
OPENNPU_NOT_OFFERED(DeviceGetMemoryAccessProperties)
OPENNPU_NOT_OFFERED(DeviceGetMemoryProperties)
OPENNPU_NOT_OFFERED(DeviceGetModuleProperties)
OPENNPU_NOT_OFFERED(DeviceGetStatus)
OPENNPU_NOT_OFFERED(EventQueryKernelTimestamp)
OPENNPU_NOT_OFFERED(ImageCreate)
OPENNPU_NOT_OFFERED(ImageDestroy)
OPENNPU_NOT_OFFERED(KernelCreate)
OPENNPU_NOT_OFFERED(KernelDestroy)
OPENNPU_NOT_OFFERED(KernelSetArgumentValue)
OPENNPU_NOT_OFFERED(KernelSetGroupSize)
OPENNPU_NOT_OFFERED(MemAllocDevice)
OPENNPU_NOT_OFFERED(MemAllocShared)
OPENNPU_NOT_OFFERED(ModuleBuildLogDestroy)
OPENNPU_NOT_OFFERED(ModuleBuildLogGetString)
OPENNPU_NOT_OFFERED(ModuleCreate)
OPENNPU_NOT_OFFERED(ModuleDestroy)
OPENNPU_NOT_OFFERED(ModuleGetKernelNames)
OPENNPU_NOT_OFFERED(ModuleGetNativeBinary)

}  // namespace opennpu::ze
