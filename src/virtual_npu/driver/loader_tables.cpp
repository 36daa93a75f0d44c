// How the real Level Zero loader finds our functions: through tables that we fill, and through each handle.
#include <array>
#include <vector>

#include "base/version.hpp"
#include "virtual_npu/machine/handle.hpp"

namespace opennpu::virtual_npu {
namespace {

/// By their positions in the directory that a handle points to.
enum class Table : std::size_t {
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

struct Slot {
    template <class Function>
    Slot(Table in, std::size_t at, Function* pointer, std::uint16_t minor = 0)
        : table(in), index(at), function(reinterpret_cast<void*>(pointer)), since{1, minor} {}

    Table table;
    std::size_t index;
    void* function;
    /// An older loader's table ends before this slot.
    Version since;
};

std::vector<Slot> slots() {
    using namespace ze;  // NOLINT(google-build-using-namespace)
    return {
        {Table::Global, 0, zeInit},
        {Table::Global, 1, zeInitDrivers, 10},
        {Table::Driver, 0, zeDriverGet},
        {Table::Driver, 1, zeDriverGetApiVersion},
        {Table::Driver, 2, zeDriverGetProperties},
        {Table::Driver, 4, zeDriverGetExtensionProperties},
        {Table::Driver, 5, zeDriverGetExtensionFunctionAddress, 1},
        {Table::Driver, 6, zeDriverGetLastErrorDescription, 6},
        {Table::Device, 0, zeDeviceGet},
        {Table::Device, 1, zeDeviceGetSubDevices},
        {Table::Device, 2, zeDeviceGetProperties},
        {Table::Device, 5, zeDeviceGetCommandQueueGroupProperties},
        {Table::Device, 10, zeDeviceGetExternalMemoryProperties},
        {Table::Device, 17, zeDevicePciGetPropertiesExt, 3},
        {Table::Device, 24, zeDeviceGetRuntimeRequirements, 16},
        {Table::Device, 26, zeDeviceValidateRuntimeRequirements, 16},
        {Table::Context, 0, zeContextCreate},
        {Table::Context, 1, zeContextDestroy},
        {Table::Queue, 0, zeCommandQueueCreate},
        {Table::Queue, 1, zeCommandQueueDestroy},
        {Table::Queue, 2, zeCommandQueueExecuteCommandLists},
        {Table::Queue, 3, zeCommandQueueSynchronize},
        {Table::List, 0, zeCommandListCreate},
        {Table::List, 2, zeCommandListDestroy},
        {Table::List, 3, zeCommandListClose},
        {Table::List, 4, zeCommandListReset},
        {Table::List, 5, zeCommandListAppendWriteGlobalTimestamp},
        {Table::List, 6, zeCommandListAppendBarrier},
        {Table::List, 8, zeCommandListAppendMemoryCopy},
        {Table::List, 18, zeCommandListAppendSignalEvent},
        {Table::List, 19, zeCommandListAppendWaitOnEvents},
        {Table::List, 20, zeCommandListAppendEventReset},
        {Table::ListExperimental, 2, zeCommandListGetNextCommandIdExp, 9},
        {Table::ListExperimental, 3, zeCommandListUpdateMutableCommandsExp, 9},
        {Table::Memory, 2, zeMemAllocHost},
        {Table::Memory, 3, zeMemFree},
        {Table::Memory, 4, zeMemGetAllocProperties},
        {Table::Memory, 5, zeMemGetAddressRange},
        {Table::Fence, 0, zeFenceCreate},
        {Table::Fence, 1, zeFenceDestroy},
        {Table::Fence, 2, zeFenceHostSynchronize},
        {Table::Fence, 3, zeFenceQueryStatus},
        {Table::Fence, 4, zeFenceReset},
        {Table::EventPool, 0, zeEventPoolCreate},
        {Table::EventPool, 1, zeEventPoolDestroy},
        {Table::Event, 0, zeEventCreate},
        {Table::Event, 1, zeEventDestroy},
        {Table::Event, 2, zeEventHostSignal},
        {Table::Event, 3, zeEventHostSynchronize},
        {Table::Event, 4, zeEventQueryStatus},
        {Table::Event, 5, zeEventHostReset},
    };
}

ze::Result fill_table(Table table, std::uint32_t loader_version, void** functions) {
    return guarded([&] {
        const Version version = Version::unpack(loader_version);
        for (const Slot& slot : slots()) {
            if (slot.table == table && version.major == 1 && version >= slot.since) {
                (&deref(functions))[slot.index] = slot.function;
            }
        }
        return version.major == 1 ? ze::Result::Success : ze::Result::UnsupportedVersion;
    });
}

/// Longer than any loader's tables, with null for all that we lack.
struct Directory {
    static constexpr std::size_t kRoom = 96;

    explicit Directory(const std::vector<Slot>& filled) {
        for (const Slot& slot : filled) {
            auto& table = storage.at(static_cast<std::size_t>(slot.table));
            table.at(slot.index) = slot.function;
            tables.at(static_cast<std::size_t>(slot.table)) = table.data();
        }
    }

    std::uint32_t version = Version{1, 16}.packed();
    std::uint8_t valid = 1;
    std::array<void**, kRoom> tables{};
    std::array<std::array<void*, kRoom>, static_cast<std::size_t>(Table::Event) + 1> storage{};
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
        return fill_table(Table::table, version, functions);                                               \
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
