// How the real Level Zero loader finds our functions: through tables that it asks us to fill, and through the directory
// of tables that each handle points to. The positions are those of oneapi-src/level-zero, include/ze_ddi.h.
#include <array>
#include <vector>

#include "base/version.hpp"
#include "virtual_npu/machine/handle.hpp"

namespace opennpu::virtual_npu {
namespace {

/// Each value is the table's position in the directory.
enum class LoaderTable : std::size_t {
    Global = 4,
    Driver = 5,
    Device = 7,
    Context = 9,
    Queue = 10,
    List = 11,
    ListExperimental = 12,
    Memory = 15,
    Fence = 17,
    EventPool = 18,
    Event = 19,
};

struct LoaderSlot {
    template <class Function>
    LoaderSlot(LoaderTable in, std::size_t at, Function* pointer, std::uint16_t minor = 0)
        : table(in), index(at), function(reinterpret_cast<void*>(pointer)), since{1, minor} {}

    LoaderTable table;
    std::size_t index;
    void* function;
    /// The version that added this slot. An older loader's table ends before it, so writing it would overrun that
    /// table.
    Version since;
};

std::vector<LoaderSlot> slots() {
    using namespace ze;  // NOLINT(google-build-using-namespace)
    return {
        {LoaderTable::Global, 0, zeInit},
        {LoaderTable::Global, 1, zeInitDrivers, 10},
        {LoaderTable::Driver, 0, zeDriverGet},
        {LoaderTable::Driver, 1, zeDriverGetApiVersion},
        {LoaderTable::Driver, 2, zeDriverGetProperties},
        {LoaderTable::Driver, 4, zeDriverGetExtensionProperties},
        {LoaderTable::Driver, 5, zeDriverGetExtensionFunctionAddress, 1},
        {LoaderTable::Driver, 6, zeDriverGetLastErrorDescription, 6},
        {LoaderTable::Device, 0, zeDeviceGet},
        {LoaderTable::Device, 1, zeDeviceGetSubDevices},
        {LoaderTable::Device, 2, zeDeviceGetProperties},
        {LoaderTable::Device, 5, zeDeviceGetCommandQueueGroupProperties},
        {LoaderTable::Device, 10, zeDeviceGetExternalMemoryProperties},
        {LoaderTable::Device, 17, zeDevicePciGetPropertiesExt, 3},
        {LoaderTable::Device, 24, zeDeviceGetRuntimeRequirements, 16},
        {LoaderTable::Device, 26, zeDeviceValidateRuntimeRequirements, 16},
        {LoaderTable::Context, 0, zeContextCreate},
        {LoaderTable::Context, 1, zeContextDestroy},
        {LoaderTable::Queue, 0, zeCommandQueueCreate},
        {LoaderTable::Queue, 1, zeCommandQueueDestroy},
        {LoaderTable::Queue, 2, zeCommandQueueExecuteCommandLists},
        {LoaderTable::Queue, 3, zeCommandQueueSynchronize},
        {LoaderTable::List, 0, zeCommandListCreate},
        {LoaderTable::List, 2, zeCommandListDestroy},
        {LoaderTable::List, 3, zeCommandListClose},
        {LoaderTable::List, 4, zeCommandListReset},
        {LoaderTable::List, 5, zeCommandListAppendWriteGlobalTimestamp},
        {LoaderTable::List, 6, zeCommandListAppendBarrier},
        {LoaderTable::List, 8, zeCommandListAppendMemoryCopy},
        {LoaderTable::List, 18, zeCommandListAppendSignalEvent},
        {LoaderTable::List, 19, zeCommandListAppendWaitOnEvents},
        {LoaderTable::List, 20, zeCommandListAppendEventReset},
        {LoaderTable::ListExperimental, 2, zeCommandListGetNextCommandIdExp, 9},
        {LoaderTable::ListExperimental, 3, zeCommandListUpdateMutableCommandsExp, 9},
        {LoaderTable::Memory, 2, zeMemAllocHost},
        {LoaderTable::Memory, 3, zeMemFree},
        {LoaderTable::Memory, 4, zeMemGetAllocProperties},
        {LoaderTable::Memory, 5, zeMemGetAddressRange},
        {LoaderTable::Fence, 0, zeFenceCreate},
        {LoaderTable::Fence, 1, zeFenceDestroy},
        {LoaderTable::Fence, 2, zeFenceHostSynchronize},
        {LoaderTable::Fence, 3, zeFenceQueryStatus},
        {LoaderTable::Fence, 4, zeFenceReset},
        {LoaderTable::EventPool, 0, zeEventPoolCreate},
        {LoaderTable::EventPool, 1, zeEventPoolDestroy},
        {LoaderTable::Event, 0, zeEventCreate},
        {LoaderTable::Event, 1, zeEventDestroy},
        {LoaderTable::Event, 2, zeEventHostSignal},
        {LoaderTable::Event, 3, zeEventHostSynchronize},
        {LoaderTable::Event, 4, zeEventQueryStatus},
        {LoaderTable::Event, 5, zeEventHostReset},
    };
}

ze::Result fill_table(LoaderTable table, std::uint32_t loader_version, void** functions) {
    return guarded([&] {
        const Version version = Version::unpack(loader_version);
        for (const LoaderSlot& slot : slots()) {
            if (slot.table == table && version.major == 1 && version >= slot.since) {
                (&deref(functions))[slot.index] = slot.function;
            }
        }
        return version.major == 1 ? ze::Result::Success : ze::Result::UnsupportedVersion;
    });
}

/// The directory that a handle points to. Its tables are longer than any loader's, with null for each function that we
/// lack.
struct Directory {
    static constexpr std::size_t kRoom = 96;

    explicit Directory(const std::vector<LoaderSlot>& filled) {
        for (const LoaderSlot& slot : filled) {
            auto& table = storage.at(static_cast<std::size_t>(slot.table));
            table.at(slot.index) = slot.function;
            tables.at(static_cast<std::size_t>(slot.table)) = table.data();
        }
    }

    std::uint32_t version = Version{1, 16}.packed();
    std::uint8_t valid = 1;
    std::array<void**, kRoom> tables{};
    std::array<std::array<void*, kRoom>, static_cast<std::size_t>(LoaderTable::Event) + 1> storage{};
};

}  // namespace

const ze::HandleHeader& handle_header() {
    static const Directory core(slots());
    static const Directory empty({});
    static const ze::HandleHeader header{&core, &empty, &empty, &empty};
    return header;
}

#define OPENNPU_TABLE_GETTER(name, table)                                                                  \
    extern "C" [[gnu::visibility("default")]] ze::Result zeGet##name##ProcAddrTable(std::uint32_t version, \
                                                                                    void** functions) {    \
        return fill_table(LoaderTable::table, version, functions);                                         \
    }

OPENNPU_TABLE_GETTER(Global, Global)
OPENNPU_TABLE_GETTER(Driver, Driver)
OPENNPU_TABLE_GETTER(Device, Device)
OPENNPU_TABLE_GETTER(Context, Context)
OPENNPU_TABLE_GETTER(CommandQueue, Queue)
OPENNPU_TABLE_GETTER(CommandList, List)
OPENNPU_TABLE_GETTER(CommandListExp, ListExperimental)
OPENNPU_TABLE_GETTER(Mem, Memory)
OPENNPU_TABLE_GETTER(Fence, Fence)
OPENNPU_TABLE_GETTER(EventPool, EventPool)
OPENNPU_TABLE_GETTER(Event, Event)

}  // namespace opennpu::virtual_npu
