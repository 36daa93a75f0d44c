#include "level_zero/wrappers/commands.hpp"

namespace opennpu {

Queue::Queue(std::shared_ptr<Context> context, const QueueSettings& settings) : context_(std::move(context)) {
    const Device& device = context_->device();
    const Version extension = device.extension(ze::kQueueExtension);
    ze::QueueDesc desc;
    desc.group = device.queue_group();
    desc.priority = settings.priority;
    ze::QueueOptionsDesc options;
    // We never ask for kInOrder: such a queue fails a list once another that ran before it has been destroyed. The
    // driver ties each list to its predecessor in `makeInOrder` (intel/linux-npu-driver,
    // umd/vpu_driver/source/command/job.cpp).
    options.options = ze::QueueOptionsDesc::kTurbo;
    ze::QueueTurboDesc turbo;
    turbo.turbo = true;
    if (extension >= Version{1, 1} && settings.turbo) {
        desc.next = &options;
    } else if (extension && settings.turbo) {
        desc.next = &turbo;
    }
    handle_ = context_->create("create a queue", device.api().zeCommandQueueDestroy, device.api().zeCommandQueueCreate,
                               context_->handle(), device.handle(), &desc);
    if (extension && settings.workload != ze::Workload::Default) {
        context_->check(device.queue_table()->set_workload(handle(), settings.workload), "set the workload type");
    }
}

Job::Job(std::shared_ptr<Queue> queue) : queue_(std::move(queue)), context_(queue_->context()) {
    const Device& device = context_.device();
    const ze::MutableListDesc changeable;
    ze::CommandListDesc list_desc;
    list_desc.group = device.queue_group();
    list_desc.next = device.can_change_arguments() ? &changeable : nullptr;
    list_ = context_.create("create a command list", device.api().zeCommandListDestroy,
                            device.api().zeCommandListCreate, context_.handle(), device.handle(), &list_desc);
    const ze::FenceDesc fence_desc;
    fence_ = context_.create("create a fence", device.api().zeFenceDestroy, device.api().zeFenceCreate,
                             queue_->handle(), &fence_desc);
}

void Job::submit(std::string_view action) {
    ze::CommandListHandle* lists = list();
    context_.check(context_.api().zeCommandQueueExecuteCommandLists(queue_->handle(), 1, &lists, fence_.get()), action);
}

ze::Result Job::synchronize(const Deadline& deadline) const {
    constexpr int kMostBarrenReturns = 10'000;
    using Clock = std::chrono::steady_clock;
    // The driver answers NOT_READY for every wait that fails: at its time limit, on a signal, or for good
    // (intel/linux-npu-driver, umd/level_zero_driver/source/cmdqueue.cpp). So we wait again, and take a long run of
    // returns that no signal explains for a lost device.
    for (int barren = 0; barren < kMostBarrenReturns; barren += errno == EINTR ? 0 : 1) {
        const std::uint64_t left =
            deadline ? std::max<std::int64_t>(0, std::chrono::nanoseconds(*deadline - Clock::now()).count())
                     : ze::kWaitForever;
        errno = 0;
        const ze::Result outcome = context_.api().zeFenceHostSynchronize(fence_.get(), left);
        if (outcome != ze::Result::NotReady || (deadline && Clock::now() >= *deadline)) {
            return outcome;
        }
    }
    return ze::Result::DeviceLost;
}

bool Job::wait(const Deadline& deadline, std::string_view action) {
    const ze::Result outcome = synchronize(deadline);
    if (outcome == ze::Result::NotReady) {
        return false;
    }
    if (outcome != ze::Result::Success) {
        const std::string reason = context_.device().last_error();
        context_.api().zeFenceReset(fence_.get());
        context_.fail(outcome, action, reason);
    }
    context_.check(context_.api().zeFenceReset(fence_.get()), "reset a fence");
    return true;
}

}  // namespace opennpu
