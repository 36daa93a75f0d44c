// What a queue does with the commands of one submit: it checks them at once, and runs them later as a job.
#include <list>
#include <thread>

#include "base/log.hpp"
#include "virtual_npu/driver/queue.hpp"

namespace opennpu::virtual_npu {
namespace {

/// Registers a range of memory as used by a job that has not ended, for as long as this object lives. The registry is
/// one for the process, since a context may import the memory of another.
class MemoryInUse {
public:
    explicit MemoryInUse(Bytes range) {
        const std::scoped_lock lock(registry_.mutex);
        auto& sizes = registry_.sizes;
        // A range that starts further back than the longest one's length cannot reach this one.
        for (auto each = std::make_reverse_iterator(sizes.lower_bound(std::to_address(range.end())));
             was_free_ && each != sizes.rend() && each->first + registry_.longest > range.data(); ++each) {
            was_free_ = each->first + each->second <= range.data();
        }
        entry_ = sizes.emplace(range.data(), range.size());
        registry_.longest = std::max(registry_.longest, range.size());
    }
    ~MemoryInUse() {
        const std::scoped_lock lock(registry_.mutex);
        registry_.sizes.erase(entry_);
        registry_.longest = registry_.sizes.empty() ? 0 : registry_.longest;
    }
    MemoryInUse(const MemoryInUse&) = delete;
    MemoryInUse& operator=(const MemoryInUse&) = delete;

    /// Whether no range that was registered earlier overlaps this one.
    bool was_free() const { return was_free_; }

private:
    struct UsedRanges {
        std::mutex mutex;
        std::multimap<const std::uint8_t*, std::size_t> sizes;
        std::size_t longest = 0;
    };

    UsedRanges& registry_ = of_this_process<UsedRanges>();
    decltype(UsedRanges::sizes)::iterator entry_;
    bool was_free_ = true;
};

/// A range of memory that a command reads or writes.
struct HeldMemory {
    std::shared_ptr<const Allocation> allocation;
    MutableBytes bytes;
    /// The port, if the range is an output that may be poisoned before the job runs.
    const Port* output = nullptr;
};

/// Fills an output with NaN, so that a caller who reads it before the wait gets a plainly wrong result.
void poison(MutableBytes output, const Port& port) {
    // All bits set is NaN in every floating-point type.
    constexpr std::uint8_t kNan = 0xff;
    // Only the start of a dynamic output is filled, since its bound may be far above any real result.
    constexpr std::size_t kStartOfBounded = std::size_t{64} << 10U;
    std::fill_n(output.begin(), is_dynamic(port) ? std::min(output.size(), kStartOfBounded) : output.size(), kNan);
}

/// Checks the commands of a submit in their order, and collects the memory that they use.
struct Admit {
    VirtualContext& context;
    std::uint64_t queue;
    std::vector<HeldMemory>& memory;
    /// Outputs behind a wait are not poisoned: the host may use their memory until it signals the event.
    bool is_behind_wait = false;

    HeldMemory& hold(const void* address, std::size_t size, bool is_written) const {
        auto allocation = context.require_reachable(address, size);
        if (is_written && allocation->is_read_only) {
            throw Refusal(ze::Result::InvalidArgument, "A command writes to memory that was imported as read-only.");
        }
        if (allocation->dma_buf && allocation->dma_buf->handle->is_closed) {
            throw Refusal(ze::Result::Unknown, "A DMA-BUF was imported twice, and the end of one import closed both.");
        }
        memory.push_back({std::move(allocation), {static_cast<std::uint8_t*>(const_cast<void*>(address)), size}});
        return memory.back();
    }
    void operator()(const command::Execute& execute) const {
        execute.graph->require_runnable();
        for (std::size_t index = 0; index < execute.buffers.size(); ++index) {
            const bool is_output = !execute.graph->is_input(index);
            HeldMemory& held = hold(execute.buffers[index].data(), execute.buffers[index].size(), is_output);
            if (held.allocation->id != execute.allocations[index]) {
                throw Refusal(ze::Result::InvalidArgument, "An argument's memory was freed after it was recorded.");
            }
            held.output = is_output && !is_behind_wait ? &execute.graph->argument(index) : nullptr;
        }
        if (context.machine->traces()) {
            Json addresses = Json::array();
            for (const MutableBytes buffer : execute.buffers) {
                addresses.push_back(reinterpret_cast<std::uintptr_t>(buffer.data()));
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
    void operator()(const command::EventStep& step) {
        is_behind_wait = is_behind_wait || step.action == command::EventStep::Wait;
    }
    void operator()(const command::Initialize& /*command*/) const {}
};

/// Runs a command on a thread of the queue.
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
                // Once the device is lost, the work that was to signal this event never will.
                context.require_alive();
            }
        }
    }
};

struct Submission {
    std::vector<HeldMemory> memory;
    std::vector<RecordedCommand> commands;
    /// Last, so that a range leaves the registry before its memory is freed.
    std::list<MemoryInUse> in_use;
};

JobResult run_commands(VirtualContext& context, const std::vector<RecordedCommand>& commands) noexcept {
    JobResult result;
    for (const RecordedCommand& command : commands) {
        if (result.code == ze::Result::Success) {
            result.code = guarded([&] { std::visit(Perform{context}, command); });
        } else if (const auto* step = std::get_if<command::EventStep>(&command)) {
            // Events are handled even after a failure, since later submissions may wait for them.
            guarded([&] { Perform{context}(*step); });
        }
        if (result.code != ze::Result::Success && result.reason.empty()) {
            guarded([&] { result.reason = last_error(); });
        }
    }
    if (result.code != ze::Result::Success && context.machine->is_process_default()) {
        guarded([&] { Log(LogLevel::Error).notice("the virtual NPU failed a command: " + result.reason); });
    }
    return result;
}

}  // namespace

std::function<JobResult()> accept_submission(VirtualContext& context, std::uint64_t queue,
                                             std::span<ze::CommandListHandle* const> lists) {
    const auto submission = std::make_shared<Submission>();
    Admit admit{context, queue, submission->memory};
    for (ze::CommandListHandle* list : lists) {
        for (const RecordedCommand& command : as<CommandList>(list).commands) {
            std::visit(admit, command);
            submission->commands.push_back(command);
        }
    }
    for (RecordedCommand& command : submission->commands) {
        if (auto* execute = std::get_if<command::Execute>(&command);
            execute != nullptr && !is_init(execute->graph->payload())) {
            execute->loses_device = !context.admit_inference();
        }
    }
    if (context.machine->profile.execute) {
        for (const HeldMemory& held : submission->memory) {
            // An output that earlier work still reads or writes must be left alone.
            if (submission->in_use.emplace_back(held.bytes).was_free() && held.output != nullptr) {
                poison(held.bytes, *held.output);
            }
        }
    }
    return [&context, submission] {
        // The worker keeps this function beyond the fence's signal, so what the job holds is moved out to end here.
        const Submission running = std::move(*submission);
        return run_commands(context, running.commands);
    };
}

}  // namespace opennpu::virtual_npu
