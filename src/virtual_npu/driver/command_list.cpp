#include "virtual_npu/driver/command_list.hpp"

namespace opennpu::virtual_npu {

void command::Execute::bind(std::size_t argument, const void* memory) {
    graph->argument(argument);
    const auto allocation = graph->context->find(memory);
    buffers.resize(graph->argument_count());
    allocations.resize(graph->argument_count());
    buffers[argument] = {static_cast<std::uint8_t*>(const_cast<void*>(memory)), graph->argument_size(argument)};
    allocations[argument] = allocation ? allocation->id : 0;
    if (allocation && allocation->dma_buf) {
        dma_bufs[argument] = allocation->dma_buf;
    } else {
        dma_bufs.erase(argument);
    }
}

void CommandList::append(std::optional<RecordedCommand> command, Ordering ordering) {
    using command::EventStep;
    if (closed) {
        throw Refusal(ze::Result::InvalidArgument, "The command list is closed.");
    }
    for (std::uint32_t index = 0; index < ordering.wait_count; ++index) {
        commands.emplace_back(EventStep{share(as<VirtualEvent>((&deref(ordering.waits))[index])), EventStep::Wait});
    }
    if (command) {
        commands.push_back(std::move(*command));
    }
    if (ordering.signal != nullptr) {
        commands.emplace_back(EventStep{share(as<VirtualEvent>(ordering.signal)), EventStep::Signal});
    }
}

namespace {

void change_argument(CommandList& list, const ze::MutableGraphArgumentDesc& change) {
    const Version since = change.structure_type == ze::MutableGraphArgumentDesc::kType ? Version{1, 1} : Version{1, 0};
    list.context->machine->require(ze::kMutableListExtension, since, "zeCommandListUpdateMutableCommandsExp");
    for (RecordedCommand& command : list.commands) {
        auto* execute = std::get_if<command::Execute>(&command);
        if (execute != nullptr && execute->id == change.command && execute->id != 0) {
            execute->bind(change.argument, change.value);
            return;
        }
    }
    throw Refusal(ze::Result::InvalidArgument, "The list has no mutable command with that id.");
}

}  // namespace
}  // namespace opennpu::virtual_npu

namespace opennpu::ze {

Result zeCommandListCreate(ContextHandle* context, DeviceHandle* /*device*/, const CommandListDesc* /*desc*/,
                           CommandListHandle** list) {
    return guarded([&] { deref(list) = npu::create<npu::CommandList>(as<npu::VirtualContext>(context)); });
}

Result zeCommandListDestroy(CommandListHandle* list) { return npu::destroy<npu::CommandList>(list); }

Result zeCommandListClose(CommandListHandle* list) {
    return guarded([&] { as<npu::CommandList>(list).closed = true; });
}

Result zeCommandListReset(CommandListHandle* list) {
    return guarded([&] {
        auto& own = as<npu::CommandList>(list);
        own.context->machine->trace("reset_list", {});
        own.commands.clear();
        own.recording = std::make_shared<int>();
        own.predecessors.clear();
        own.closed = false;
        own.promised_id = 0;
    });
}

// The commands of a list run one after another, so a barrier is only its events.
Result zeCommandListAppendBarrier(CommandListHandle* list, EventHandle* signal, std::uint32_t wait_count,
                                  EventHandle** waits) {
    return guarded([&] { as<npu::CommandList>(list).append(std::nullopt, {signal, wait_count, waits}); });
}

Result zeCommandListAppendSignalEvent(CommandListHandle* list, EventHandle* event) {
    return zeCommandListAppendBarrier(list, event, 0, nullptr);
}

Result zeCommandListAppendWaitOnEvents(CommandListHandle* list, std::uint32_t count, EventHandle** events) {
    return zeCommandListAppendBarrier(list, nullptr, count, events);
}

Result zeCommandListAppendEventReset(CommandListHandle* list, EventHandle* event) {
    using npu::command::EventStep;
    return guarded([&] {
        as<npu::CommandList>(list).append(EventStep{share(as<npu::VirtualEvent>(event)), EventStep::Reset}, {});
    });
}

Result zeCommandListAppendMemoryCopy(CommandListHandle* list, void* to, const void* from, std::size_t size,
                                     EventHandle* signal, std::uint32_t wait_count, EventHandle** waits) {
    return guarded([&] {
        as<npu::CommandList>(list).append(npu::command::Copy{to, from, size}, {signal, wait_count, waits});
    });
}

// NOLINTNEXTLINE(readability-non-const-parameter): the command writes there.
Result zeCommandListAppendWriteGlobalTimestamp(CommandListHandle* list, std::uint64_t* to, EventHandle* signal,
                                               std::uint32_t wait_count, EventHandle** waits) {
    return guarded([&] {
        as<npu::CommandList>(list).append(npu::command::Timestamp{to}, {signal, wait_count, waits});
    });
}

Result zeCommandListGetNextCommandIdExp(CommandListHandle* list, const MutableCommandIdDesc* desc,
                                        std::uint64_t* command) {
    return guarded([&] {
        auto& own = as<npu::CommandList>(list);
        own.context->machine->require(kMutableListExtension, {1, 0}, "zeCommandListGetNextCommandIdExp");
        if (deref(desc).flags != MutableCommandIdDesc::kOriginalGraphArguments) {
            own.context->machine->require(kMutableListExtension, {1, 1},
                                          "That flag of zeCommandListGetNextCommandIdExp");
        }
        deref(command) = own.promised_id = own.commands.size() + 1;
    });
}

Result zeCommandListUpdateMutableCommandsExp(CommandListHandle* list, const MutableCommandsDesc* desc) {
    using Change = MutableGraphArgumentDesc;
    return guarded([&] {
        auto& own = as<npu::CommandList>(list);
        // Each version of the extension has a structure type of its own for the same change.
        for (const std::uint32_t type : {Change::kOriginalType, Change::kType}) {
            const auto apply = [&](const Change& change) { npu::change_argument(own, change); };
            for_each_chained<Change>(deref(desc).next, apply, type);
        }
    });
}

}  // namespace opennpu::ze
