#include "virtual/level_zero/queue.hpp"

#include <thread>

#include "core/base/json.hpp"
#include "core/base/log.hpp"
#include "core/compat/platforms.hpp"

namespace opennpu::virtual_npu {
namespace {

constexpr std::size_t kInferencesAtOnce = 8;

std::uint64_t next_queue_id() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

void begin_inference(Context& context) {
    if (context.machine->loses_device_now()) {
        context.lose();
    }
    context.require_alive();
}

/// Checks a command when it is submitted, and holds its memory, which the caller may free while it runs.
struct Admit {
    Context& context;
    std::uint64_t queue;
    std::vector<std::shared_ptr<const Allocation>>& memory;

    void hold(const void* address, std::size_t size) const {
        memory.push_back(context.require_reachable(address, size));
    }

    void operator()(const command::Execute& execute) const {
        execute.graph->require_initialized();
        for (std::size_t index = 0; index < execute.buffers.size(); ++index) {
            hold(execute.buffers[index], execute.graph->argument_size(index));
            if (memory.back()->id != execute.allocations[index]) {
                throw Refusal(ze::Result::InvalidArgument, "An argument's memory was freed after it was recorded.");
            }
        }
        if (context.machine->traces()) {
            Json addresses = Json::array();
            for (const std::uint8_t* buffer : execute.buffers) {
                addresses.push_back(reinterpret_cast<std::uintptr_t>(buffer));
            }
            context.machine->trace("execute", {{"queue", queue}, {"addresses", addresses}});
        }
    }
    void operator()(const command::Copy& copy) const {
        hold(copy.to, copy.size);
        hold(copy.from, copy.size);
    }
    void operator()(const command::Timestamp& timestamp) const { hold(timestamp.to, sizeof(*timestamp.to)); }
    void operator()(const command::Initialize& /*command*/) const {}
    void operator()(const command::EventStep& /*command*/) const {}
};

struct Perform {
    Context& context;

    void add_latency() const {
        std::this_thread::sleep_for(std::chrono::milliseconds(context.machine->profile.faults.latency_ms));
    }

    void operator()(const command::Execute& execute) const {
        const Profile& profile = context.machine->profile;
        add_latency();
        begin_inference(context);
        if (profile.execute) {
            auto layers = execute.graph->run(execute.buffers, execute.query != nullptr);
            if (execute.query) {
                const std::scoped_lock lock(execute.query->mutex);
                execute.query->layers = std::move(layers);
            }
        }
    }
    void operator()(const command::Initialize& initialize) const {
        add_latency();
        initialize.graph->initialize();
    }
    void operator()(const command::Copy& copy) const { std::memmove(copy.to, copy.from, copy.size); }
    void operator()(const command::Timestamp& timestamp) const {
        const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
        *timestamp.to =
            static_cast<std::uint64_t>(now.count() * static_cast<double>(timer_hertz(context.machine->profile)));
    }
    void operator()(const command::EventStep& step) const {
        constexpr std::uint64_t kLookAgainNs = 10'000'000;
        if (step.action == command::EventStep::Signal) {
            step.event->signal();
        } else if (step.action == command::EventStep::Reset) {
            step.event->reset();
        } else {
            while (step.event->wait(kLookAgainNs) == ze::Result::NotReady) {
                context.require_alive();  // Whoever was to signal it never will.
            }
        }
    }
};

}  // namespace

struct Queue::Submission {
    std::vector<Command> commands;
    std::vector<std::shared_ptr<const Allocation>> memory;

    ze::Result run(Context& owner) {
        ze::Result outcome = ze::Result::Success;
        for (const Command& command : commands) {
            // Events go on after a failure, since later submissions wait for them.
            if (outcome == ze::Result::Success || std::holds_alternative<command::EventStep>(command)) {
                const ze::Result result = guarded([&] { std::visit(Perform{owner}, command); });
                outcome = outcome == ze::Result::Success ? result : outcome;
            }
        }
        if (outcome != ze::Result::Success && outcome != ze::Result::DeviceLost) {
            // A fence carries a code and no text.
            guarded([] { Log(LogLevel::Error).notice("the virtual NPU failed a command: " + last_error()); });
        }
        // Before the fence is signalled: after it, the caller may free a payload and count its memory.
        commands.clear();
        memory.clear();
        return outcome;
    }
};

Queue::Queue(Context& owner, bool in_order)
    : context(share(owner)), id_(next_queue_id()), workers_(in_order ? 1 : kInferencesAtOnce) {
    idle_.signal();
}

bool Queue::complete_without_work(std::span<ze::CommandList* const> lists, Fence* fence) const {
    const Machine& machine = *context->machine;
    if (machine.profile.execute || machine.profile.faults.latency_ms != 0 || machine.traces() || lists.size() != 1) {
        return false;
    }
    const std::vector<Command>& commands = as<CommandList>(lists[0]).commands;
    const auto* execute = commands.size() == 1 ? std::get_if<command::Execute>(commands.data()) : nullptr;
    if (execute == nullptr) {
        return false;
    }
    execute->graph->require_initialized();
    begin_inference(*context);
    if (fence != nullptr) {
        fence->signal();
    }
    return true;
}

void Queue::submit(std::span<ze::CommandList* const> lists, Fence* fence) {
    context->require_alive();
    if (!std::all_of(lists.begin(), lists.end(), [](ze::CommandList* list) { return as<CommandList>(list).closed; })) {
        throw Refusal(ze::Result::InvalidArgument, "A command list is still open.");
    }
    if (complete_without_work(lists, fence)) {
        return;
    }
    const auto submission = std::make_shared<Submission>();
    for (ze::CommandList* list : lists) {
        for (const Command& command : as<CommandList>(list).commands) {
            std::visit(Admit{*context, id_, submission->memory}, command);
            submission->commands.push_back(command);
        }
    }
    if (fence != nullptr) {
        fence->reset();
    }
    workers_.require_not_forked();
    count_pending(+1);
    workers_.run([queue = share(*this), submission, done = fence != nullptr ? share(*fence) : nullptr] {
        const ze::Result outcome = submission->run(*queue->context);
        queue->count_pending(-1);
        if (done) {
            done->signal(outcome);
        }
    });
}

void Queue::count_pending(int change) {
    const std::scoped_lock lock(mutex_);
    pending_ += change;
    pending_ == 0 ? idle_.signal() : idle_.reset();
}

std::uint64_t timer_hertz(const Profile& profile) {
    return architecture_of(profile.pci_id) == "3720" ? 38'400'000 : 19'200'000;
}

}  // namespace opennpu::virtual_npu

namespace opennpu::ze {

Result zeCommandQueueCreate(Context* context, Device* /*device*/, const QueueDesc* desc, Queue** queue) {
    return guarded([&] {
        auto& owner = as<npu::Context>(context);
        const npu::Machine& machine = *owner.machine;
        std::uint32_t options = 0;
        npu::for_each_chained<QueueTurboDesc>(deref(desc).next, [&](const QueueTurboDesc& given) {
            machine.require(kQueueExtension, {1, 0}, "Turbo");
            options |= given.turbo ? QueueOptionsDesc::kTurbo : 0;
        });
        npu::for_each_chained<QueueOptionsDesc>(desc->next, [&](const QueueOptionsDesc& given) {
            machine.require(kQueueExtension, {1, 1}, "Queue options");
            options |= given.options;
        });
        const bool in_order = (options & QueueOptionsDesc::kInOrder) != 0;
        const char* priority = std::array{"normal", "low", "high"}.at(static_cast<std::size_t>(desc->priority));
        if (machine.traces()) {
            machine.trace(
                "create_queue",
                {{"priority", priority}, {"turbo", (options & QueueOptionsDesc::kTurbo) != 0}, {"in_order", in_order}});
        }
        deref(queue) = npu::create<npu::Queue>(owner, in_order);
    });
}

Result zeCommandQueueDestroy(Queue* queue) { return npu::destroy<npu::Queue>(queue); }

Result zeCommandQueueExecuteCommandLists(Queue* queue, std::uint32_t count, CommandList** lists, Fence* fence) {
    return guarded([&] { as<npu::Queue>(queue).submit({&deref(lists), count}, static_cast<npu::Fence*>(fence)); });
}

Result zeCommandQueueSynchronize(Queue* queue, std::uint64_t timeout_ns) {
    return guarded([&] { return as<npu::Queue>(queue).wait_until_idle(timeout_ns); });
}

}  // namespace opennpu::ze
