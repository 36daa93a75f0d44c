#pragma once

#include <set>
#include <variant>

#include "virtual_npu/driver/completion.hpp"
#include "virtual_npu/driver/graph.hpp"

namespace opennpu::virtual_npu {

struct ProfilingQuery : Object<ze::ProfilingQueryHandle> {
    std::mutex mutex;
    std::vector<ze::LayerProfile> layers;
};

namespace command {

struct Execute {
    std::shared_ptr<VirtualGraph> graph;
    std::vector<std::uint8_t*> buffers;
    std::shared_ptr<ProfilingQuery> query;
    /// Not 0 if the buffers may be changed later.
    std::uint64_t id = 0;
    /// The allocation behind each buffer when it was recorded. A real driver would go on using that one.
    std::vector<std::uint64_t> allocations;

    /// Set in a submission's copy.
    bool loses_device = false;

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
    enum Action { Wait, Signal, Reset };
    std::shared_ptr<Event> event;
    Action action;
};

}  // namespace command

using Command =
    std::variant<command::Execute, command::Initialize, command::Copy, command::Timestamp, command::EventStep>;

/// The events around a command.
struct Ordering {
    ze::EventHandle* signal = nullptr;
    std::uint32_t wait_count = 0;
    ze::EventHandle** waits = nullptr;
};

/// Used by one thread at a time, as the specification demands.
struct CommandList : Object<ze::CommandListHandle> {
    explicit CommandList(VirtualContext& owner) : context(share(owner)) {}

    void append(std::optional<Command> command, Ordering ordering);

    const std::shared_ptr<VirtualContext> context;
    std::vector<Command> commands;
    bool closed = false;
    /// Lives until the list is reset or destroyed.
    std::shared_ptr<void> recording = std::make_shared<int>();
    /// The recordings that it has directly followed on an in-order queue. Intel's driver refers to each in every
    /// submit.
    std::set<std::weak_ptr<void>, std::owner_less<>> predecessors;
    /// The id that the next graph command takes.
    std::uint64_t promised_id = 0;
};

}  // namespace opennpu::virtual_npu
