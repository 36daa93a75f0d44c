// Stands in for the Level Zero loader. It passes calls on to the virtual NPU in BROKEN_DRIVER_OF, but for the one
// fault that BROKEN_DRIVER names.
#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

constexpr std::uint32_t kUnknown = 0x7ffffffe;

// NOLINTBEGIN(concurrency-mt-unsafe): the tests change the environment only between calls.
std::string fault() { return std::getenv("BROKEN_DRIVER") != nullptr ? std::getenv("BROKEN_DRIVER") : ""; }

template <class... Arguments>
std::uint32_t pass_on(const char* name, Arguments... arguments) {
    static void* const library = dlopen(std::getenv("BROKEN_DRIVER_OF"), RTLD_NOW);
    return fault() == name ? kUnknown
                           : reinterpret_cast<std::uint32_t (*)(Arguments...)>(dlsym(library, name))(arguments...);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): the specification names these.

/// "EXTENSION" gives no table for it, and "EXTENSION:N" a table without its slot N.
extern "C" std::uint32_t zeDriverGetExtensionFunctionAddress(void* driver, const char* name, void** table) {
    static std::array<void*, 31> copy;
    const std::uint32_t result = pass_on(__func__, driver, name, table);
    if (fault() == name) {
        *table = nullptr;
    } else if (fault().starts_with(std::string(name) + ":")) {
        const bool is_graph = std::strcmp(name, "ZE_extension_graph") == 0;
        std::memcpy(copy.data(), *table, is_graph ? sizeof(copy) : sizeof(void*));
        copy.at(std::stoul(fault().substr(std::strlen(name) + 1))) = nullptr;
        *table = copy.data();
    }
    return result;
}

// No function here has more than six arguments, and each is an integer or a pointer.
#define PASS_ON(name)                                                                                         \
    extern "C" std::uint32_t ze##name(void* one, void* two, void* three, void* four, void* five, void* six) { \
        return pass_on(__func__, one, two, three, four, five, six);                                           \
    }

// clang-format off
PASS_ON(Init) PASS_ON(DriverGet) PASS_ON(DriverGetApiVersion) PASS_ON(DriverGetProperties)
PASS_ON(DriverGetExtensionProperties) PASS_ON(DeviceGet) PASS_ON(DeviceGetProperties)
PASS_ON(DeviceGetCommandQueueGroupProperties) PASS_ON(DeviceGetExternalMemoryProperties)
PASS_ON(DeviceGetRuntimeRequirements) PASS_ON(ContextCreate) PASS_ON(ContextDestroy) PASS_ON(MemAllocHost)
PASS_ON(MemFree) PASS_ON(MemGetAddressRange) PASS_ON(CommandQueueCreate) PASS_ON(CommandQueueDestroy)
PASS_ON(CommandQueueExecuteCommandLists) PASS_ON(CommandQueueSynchronize) PASS_ON(CommandListCreate)
PASS_ON(CommandListDestroy) PASS_ON(CommandListClose) PASS_ON(CommandListReset) PASS_ON(CommandListAppendBarrier)
PASS_ON(CommandListAppendWriteGlobalTimestamp) PASS_ON(CommandListGetNextCommandIdExp)
PASS_ON(CommandListUpdateMutableCommandsExp) PASS_ON(FenceCreate) PASS_ON(FenceDestroy) PASS_ON(FenceHostSynchronize)
PASS_ON(FenceReset)
// clang-format on

// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
