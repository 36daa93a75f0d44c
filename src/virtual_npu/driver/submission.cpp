#include "virtual_npu/driver/submission.hpp"

#include <thread>

#include "base/json.hpp"
#include "base/log.hpp"

namespace opennpu::virtual_npu {
namespace {

/// Checks a command, and holds its memory.
struct Admit {
    VirtualContext& context;
    std::uint64_t queue;
    std::vector<std::shared_ptr<const Allocation>>& memory;

    void hold(const void* address, std::size_t size, bool is_written) const {
        memory.push_back(context.require_reachable(address, size));
        if (is_written && memory.back()->is_read_only) {
            throw Refusal(ze::Result::InvalidArgument, "A command writes to memory that was imported as read-only.");
        }
    }
    void operator()(const command::Execute& execute) const {
        execute.graph->require_runnable();
        for (std::size_t index = 0; index < execute.buffers.size(); ++index) {
            hold(execute.buffers[index], execute.graph->argument_size(index), !execute.graph->is_input(index));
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
        hold(copy.to, copy.size, /*is_written=*/true);
        hold(copy.from, copy.size, /*is_written=*/false);
    }
    void operator()(const command::Timestamp& timestamp) const {
        hold(timestamp.to, sizeof(*timestamp.to), /*is_written=*/true);
    }
    void operator()(const command::Initialize& /*command*/) const {}
    void operator()(const command::EventStep& /*command*/) const {}
};

void poison(MutableBytes output, const Port& port) {
    constexpr std::uint8_t kNan = 0xff;                              // In every floating-point type.
    constexpr std::size_t kStartOfBounded = std::size_t{64} << 10U;  // A bound may be far above any real result.
    std::fill_n(output.begin(), is_dynamic(port) ? std::min(output.size(), kStartOfBounded) : output.size(), kNan);
}

/// Notes a command's memory, and fills its outputs with NaN, so that to read one before the wait gives a plainly wrong
/// result. It leaves alone what earlier work still needs.
struct Mark {
    MemoryInUse& in_use;
    /// Not behind a wait: until the host ends that, the memory is still its own.
    bool may_poison;

    void operator()(const command::Execute& execute) {
        for (std::size_t index = 0; index < execute.buffers.size(); ++index) {
            const MutableBytes range(execute.buffers[index], execute.graph->argument_size(index));
            if (in_use.add(range) && may_poison && !execute.graph->is_input(index)) {
                poison(range, execute.graph->argument(index));
            }
        }
    }
    void operator()(const command::Copy& copy) {
        in_use.add({static_cast<const std::uint8_t*>(copy.from), copy.size});
        in_use.add({static_cast<const std::uint8_t*>(copy.to), copy.size});
    }
    void operator()(const command::EventStep& step) {
        may_poison = may_poison && step.action != command::EventStep::Wait;
    }
    void operator()(const command::Timestamp& /*command*/) {}
    void operator()(const command::Initialize& /*command*/) {}
};

struct Perform {
    VirtualContext& context;

    void add_latency() const {
        std::this_thread::sleep_for(std::chrono::milliseconds(context.machine->profile.faults.latency_ms));
    }

    void operator()(const command::Execute& execute) const {
        const Profile& profile = context.machine->profile;
        add_latency();
        if (execute.loses_device) {
            context.lose();
        }
        if (profile.execute) {
            auto layers = execute.graph->run(execute.buffers, execute.query != nullptr);
            if (execute.query) {
                const std::scoped_lock lock(execute.query->mutex);
                execute.query->layers = std::move(layers);
            }
        }
        if (!is_init(execute.graph->payload())) {
            context.machine->tally.count_inference();
        }
    }
    void operator()(const command::Initialize& initialize) const {
        add_latency();
        initialize.graph->initialize();
    }
    void operator()(const command::Copy& copy) const { std::memmove(copy.to, copy.from, copy.size); }
    void operator()(const command::Timestamp& timestamp) const {
        const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
        *timestamp.to = static_cast<std::uint64_t>(now.count() * static_cast<double>(context.machine->timer_hertz()));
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

Submission::Submission(VirtualContext& context, std::uint64_t queue, std::span<ze::CommandListHandle* const> lists)
    : context_(context) {
    for (ze::CommandListHandle* list : lists) {
        for (const Command& command : as<CommandList>(list).commands) {
            std::visit(Admit{context, queue, allocations_}, command);
            commands_.push_back(command);
        }
    }
    for (Command& command : commands_) {
        if (auto* execute = std::get_if<command::Execute>(&command);
            execute != nullptr && !is_init(execute->graph->payload())) {
            execute->loses_device = !context.admit_inference();
        }
    }
    if (context.machine->profile.execute) {
        Mark mark{in_use_, /*may_poison=*/true};
        for (const Command& command : commands_) {
            std::visit(mark, command);
        }
    }
}

Submission::Outcome Submission::run() noexcept {
    Outcome outcome;
    for (const Command& command : commands_) {
        if (outcome.code == ze::Result::Success) {
            outcome.code = guarded([&] { std::visit(Perform{context_}, command); });
        } else if (const auto* step = std::get_if<command::EventStep>(&command)) {
            guarded([&] { Perform{context_}(*step); });  // Later submissions wait for it.
        }
        if (outcome.code != ze::Result::Success && outcome.reason.empty()) {
            guarded([&] { outcome.reason = last_error(); });
        }
    }
    if (outcome.code != ze::Result::Success && context_.machine->is_process_default()) {
        guarded([&] { Log(LogLevel::Error).notice("the virtual NPU failed a command: " + outcome.reason); });
    }
    guarded([&] { in_use_.release(); });
    commands_.clear();
    allocations_.clear();
    return outcome;
}

}  // namespace opennpu::virtual_npu
