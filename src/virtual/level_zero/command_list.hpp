#pragma once

#include <variant>

#include "virtual/level_zero/completion.hpp"
#include "virtual/level_zero/graph.hpp"

namespace opennpu::virtual_npu {

struct ProfilingQuery : Object<ze::ProfilingQuery> {
    std::mutex mutex;
    std::vector<ze::LayerProfile> layers;
};

namespace command {

struct Execute {
    std::shared_ptr<Graph> graph;
    std::vector<std::uint8_t*> buffers;
    std::shared_ptr<ProfilingQuery> query;
    /// Not 0 if the buffers may be changed later.
    std::uint64_t id = 0;
    /// The allocation behind each buffer when it was recorded. A real driver would go on using that one.
    std::vector<std::uint64_t> allocations;

    void bind(std::size_t argument, const void* memory);
};
struct Initialize {
    std::shared_ptr<Graph> graph;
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
    ze::Event* signal = nullptr;
    std::uint32_t wait_count = 0;
    ze::Event** waits = nullptr;
};

/// Used by one thread at a time, as the specification demands.
struct CommandList : Object<ze::CommandList> {
    explicit CommandList(Context& owner) : context(share(owner)) {}

    void append(std::optional<Command> command, Ordering ordering);

    const std::shared_ptr<Context> context;
    std::vector<Command> commands;
    bool closed = false;
    /// The id that the next graph command takes.
    std::uint64_t promised_id = 0;
};

}  // namespace opennpu::virtual_npu
