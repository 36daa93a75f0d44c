#include "virtual_npu/driver/queue.hpp"

#include <fmt/core.h>

#include "base/log.hpp"

namespace opennpu::virtual_npu {
namespace {

constexpr std::size_t kInferencesAtOnce = 8;
/// The kernel's limit for a context: IVPU_CMDQ_MAX_ID in Linux's drivers/accel/ivpu/ivpu_drv.h.
constexpr std::size_t kMostQueues = 255;

std::atomic<std::uint64_t> last_queue_id = 0;

}  // namespace

VirtualQueue::VirtualQueue(VirtualContext& owner, bool in_order)
    : context(share(owner)), id_(++last_queue_id), is_in_order_(in_order), workers_(in_order ? 1 : kInferencesAtOnce) {
    idle_.signal();
    if (++context->queues == kMostQueues + 1) {
        const std::string message =
            fmt::format("A context has more than {} queues, which is all that Intel's driver gives.", kMostQueues);
        Machine::record_finding("driver", {.message = message});
        if (context->machine->profile.strict) {
            --context->queues;
            throw Refusal(ze::Result::Uninitialized,
                          Error(message, {}, "release some models, or set NPU_SHARED_COMMON_QUEUE."));
        }
        Log(LogLevel::Error).notice(message);
    }
}

VirtualQueue::~VirtualQueue() { --context->queues; }

void VirtualQueue::follow_last(CommandList& list) {
    const std::scoped_lock lock(mutex_);
    if (last_recording_) {
        list.predecessors.insert(last_recording_);
    }
    const auto kept = std::exchange(last_recording_, list.recording);
    if (std::ranges::any_of(list.predecessors, [](const auto& each) { return each.expired(); })) {
        throw Refusal(ze::Result::Unknown,
                      "This list once followed one that has been destroyed, on an in-order queue.");
    }
}

bool VirtualQueue::complete_without_work(std::span<ze::CommandListHandle* const> lists, Fence* fence) {
    const Machine& machine = *context->machine;
    if (machine.profile.execute || machine.profile.faults.latency_ms != 0 || machine.traces() || lists.size() != 1 ||
        fence == nullptr) {
        return false;
    }
    const std::vector<RecordedCommand>& commands = as<CommandList>(lists[0]).commands;
    const auto* execute = commands.size() == 1 ? std::get_if<command::Execute>(commands.data()) : nullptr;
    if (execute == nullptr) {
        return false;
    }
    execute->graph->require_runnable();
    if (!context->admit_inference()) {
        context->lose();
    }
    fence->reset();
    fence->self_while_pending = share(*fence);
    // An in-order queue uses its one worker, so that this job cannot overtake an earlier one that has work.
    WorkerPool& pool = is_in_order_ ? workers_ : signaller_;
    pool.run([fence] { std::exchange(fence->self_while_pending, nullptr)->signal(); });
    return true;
}

void VirtualQueue::submit(std::span<ze::CommandListHandle* const> lists, Fence* fence) {
    context->require_alive();
    if (!std::ranges::all_of(lists, [](ze::CommandListHandle* list) { return as<CommandList>(list).closed; })) {
        throw Refusal(ze::Result::InvalidArgument, "A command list is still open.");
    }
    for (ze::CommandListHandle* list : is_in_order_ ? lists : lists.first(0)) {
        follow_last(as<CommandList>(list));
    }
    if (complete_without_work(lists, fence)) {
        return;
    }
    const auto job = accept_submission(*context, id_, lists);
    if (fence != nullptr) {
        fence->reset();
    }
    count_pending(+1);
    try {
        workers_.run([queue = share(*this), job, done = fence != nullptr ? share(*fence) : nullptr] {
            JobResult result = job();
            queue->count_pending(-1, result.code);
            if (done) {
                done->finish(result.code, std::move(result.reason));
            }
        });
    } catch (const std::exception&) {
        count_pending(-1);
        throw;
    }
}

void VirtualQueue::count_pending(int change, ze::Result outcome) {
    const std::scoped_lock lock(mutex_);
    pending_ += change;
    failure_ = failure_ == ze::Result::Success ? outcome : failure_;
    if (pending_ == 0) {
        idle_.signal(std::exchange(failure_, ze::Result::Success));
    } else {
        idle_.reset();
    }
}

}  // namespace opennpu::virtual_npu

namespace opennpu::ze {

Result zeCommandQueueCreate(ContextHandle* context, DeviceHandle* /*device*/, const QueueDesc* desc,
                            QueueHandle** queue) {
    return guarded([&] {
        auto& owner = as<npu::VirtualContext>(context);
        const npu::Machine& machine = *owner.machine;
        std::uint32_t options = 0;
        for_each_chained<QueueTurboDesc>(deref(desc).next, [&](const QueueTurboDesc& given) {
            machine.require(kQueueExtension, {1, 0}, "Turbo");
            options |= given.turbo ? QueueOptionsDesc::kTurbo : 0;
        });
        for_each_chained<QueueOptionsDesc>(desc->next, [&](const QueueOptionsDesc& given) {
            machine.require(kQueueExtension, {1, 1}, "Queue options");
            options |= given.options;
        });
        const bool in_order = (options & QueueOptionsDesc::kInOrder) != 0;
        const char* priority = std::array{"normal", "low", "high"}.at(static_cast<std::size_t>(desc->priority));
        const bool turbo = (options & QueueOptionsDesc::kTurbo) != 0;
        machine.trace("create_queue", {{"priority", priority}, {"turbo", turbo}, {"in_order", in_order}});
        deref(queue) = npu::create<npu::VirtualQueue>(owner, in_order);
    });
}

Result zeCommandQueueDestroy(QueueHandle* queue) { return npu::destroy<npu::VirtualQueue>(queue); }

Result zeCommandQueueExecuteCommandLists(QueueHandle* queue, std::uint32_t count, CommandListHandle** lists,
                                         FenceHandle* fence) {
    return guarded([&] {
        as<npu::VirtualQueue>(queue).submit({&deref(lists), count},
                                            fence != nullptr ? &as<npu::Fence>(fence) : nullptr);
    });
}

Result zeCommandQueueSynchronize(QueueHandle* queue, std::uint64_t timeout_ns) {
    return guarded([&] { return as<npu::VirtualQueue>(queue).wait_until_idle(timeout_ns); });
}

}  // namespace opennpu::ze
