// Command lists, and the commands that they record. A command holds its graph, query and events, so the caller may
// destroy their handles. Its memory is checked only when the list is submitted.
#pragma once

#include <set>
#include <variant>

#include "virtual_npu/driver/completion.hpp"
#include "virtual_npu/driver/graph.hpp"

namespace opennpu::virtual_npu {

/// The layer times of the last inference that was given this query.
struct ProfilingQuery : Object<ze::ProfilingQueryHandle> {
    std::mutex mutex;
    std::vector<ze::LayerProfile> layers;
};

namespace command {

struct Execute {
    std::shared_ptr<VirtualGraph> graph;
    std::shared_ptr<ProfilingQuery> query;
    /// The id by which a mutable list changes the buffers later, or 0 if it cannot.
    std::uint64_t id = 0;
    std::vector<MutableBytes> buffers;
    /// The id of the allocation behind each buffer when it was bound. A real driver would go on using that allocation,
    /// even if it has been freed and another has taken its address.
    std::vector<std::uint64_t> allocations;
    /// A command keeps the import of a DMA-BUF alive after `zeMemFree`, until the argument changes or the list is reset
    /// (intel/linux-npu-driver, umd/vpu_driver/source/command/inference_execute.cpp).
    std::map<std::size_t, std::shared_ptr<const DmaBufImport>> dma_bufs;

    /// Whether the profile loses the device at this inference. It is set only in the copy that a submit makes.
    bool loses_device = false;

    /// Throws `Refusal` if the graph has no such argument.
    void bind(std::size_t argument, const void* memory);
};
struct Initialize {
    std::shared_ptr<VirtualGraph> graph;
};
struct Copy {
    void* to;
    const void* from;
    std::size_t size;
};
struct Timestamp {
    std::uint64_t* to;
};
struct EventStep {
    enum EventAction { Wait, Signal, Reset };
    std::shared_ptr<VirtualEvent> event;
    EventAction action;
};

}  // namespace command

using RecordedCommand =
    std::variant<command::Execute, command::Initialize, command::Copy, command::Timestamp, command::EventStep>;

/// The events that a command waits for before it runs, and the one that it signals afterwards.
struct Ordering {
    ze::EventHandle* signal = nullptr;
    std::uint32_t wait_count = 0;
    ze::EventHandle** waits = nullptr;
};

/// Not thread-safe: Level Zero lets only one thread at a time use a list.
struct CommandList : Object<ze::CommandListHandle> {
    explicit CommandList(VirtualContext& owner) : context(share(owner)) {}

    /// With no command, it records only the events. Throws `Refusal` if the list is closed.
    void append(std::optional<RecordedCommand> command, Ordering ordering);

    const std::shared_ptr<VirtualContext> context;
    std::vector<RecordedCommand> commands;
    bool closed = false;
    /// A token for the present contents, which expires when the list is reset or destroyed.
    std::shared_ptr<void> recording = std::make_shared<int>();
    /// The recordings that this list has directly followed on an in-order queue. Intel's driver refers to each of them
    /// in every later submit, which fails once one is gone (`addWaitAtHead` in intel/linux-npu-driver,
    /// umd/vpu_driver/source/command/command_buffer.cpp).
    std::set<std::weak_ptr<void>, std::owner_less<>> predecessors;
    /// The id that the next graph command takes.
    std::uint64_t promised_id = 0;
};

}  // namespace opennpu::virtual_npu
