#include "virtual_npu/driver/completion.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "virtual_npu/driver/queue.hpp"

namespace opennpu::virtual_npu {

void Completion::signal(ze::Result result) {
    status_ = result;
    if (waiters_ > 0) {
        syscall(SYS_futex, &status_, FUTEX_WAKE_PRIVATE, INT_MAX);
    }
}

ze::Result Completion::wait(std::uint64_t timeout_ns) {
    constexpr std::uint64_t kSecond = 1'000'000'000;
    if (const ze::Result seen = status_; seen != ze::Result::NotReady || timeout_ns == 0) {
        return seen;
    }
    timespec end{};
    clock_gettime(CLOCK_MONOTONIC, &end);
    const std::uint64_t nanoseconds = end.tv_nsec + timeout_ns % kSecond;
    end = {static_cast<time_t>(end.tv_sec + timeout_ns / kSecond + nanoseconds / kSecond),
           static_cast<time_t>(nanoseconds % kSecond)};
    ++waiters_;
    ze::Result seen = status_;
    for (bool goes_on = true; goes_on && seen == ze::Result::NotReady; seen = status_) {
        goes_on = syscall(SYS_futex, &status_, FUTEX_WAIT_BITSET_PRIVATE, ze::Result::NotReady,
                          timeout_ns == ze::kWaitForever ? nullptr : &end, nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
                  errno == EAGAIN;
    }
    --waiters_;
    return seen;
}

void Fence::fail(ze::Result result, std::string reason) {
    {
        const std::scoped_lock lock(reason_mutex_);
        reason_ = std::move(reason);
    }
    signal(result);
}

ze::Result Fence::wait_for_success(std::uint64_t timeout_ns) {
    const ze::Result result = wait(timeout_ns);
    if (result != ze::Result::Success && result != ze::Result::NotReady) {
        const std::scoped_lock lock(reason_mutex_);
        throw Refusal(result, Error::from_text(reason_));
    }
    return result;
}

}  // namespace opennpu::virtual_npu

namespace opennpu::ze {

Result zeFenceCreate(Queue* queue, const FenceDesc* desc, Fence** fence) {
    return guarded([&] {
        as<npu::Queue>(queue);
        const bool signalled = (deref(desc).flags & FenceDesc::kStartSignalled) != 0;
        deref(fence) = npu::create<npu::Fence>();
        as<npu::Fence>(*fence).signal(signalled ? Result::Success : Result::NotReady);
    });
}

Result zeFenceDestroy(Fence* fence) { return npu::destroy<npu::Fence>(fence); }

Result zeFenceHostSynchronize(Fence* fence, std::uint64_t timeout_ns) {
    return guarded([&] { return as<npu::Fence>(fence).wait_for_success(timeout_ns); });
}

Result zeFenceQueryStatus(Fence* fence) { return zeFenceHostSynchronize(fence, 0); }

Result zeFenceReset(Fence* fence) {
    return guarded([&] { as<npu::Fence>(fence).reset(); });
}

Result zeEventPoolCreate(Context* /*context*/, const EventPoolDesc* /*desc*/, std::uint32_t /*device_count*/,
                         Device** /*devices*/, EventPool** pool) {
    return guarded([&] { deref(pool) = npu::create<npu::EventPool>(); });
}

Result zeEventPoolDestroy(EventPool* pool) { return npu::destroy<npu::EventPool>(pool); }

Result zeEventCreate(EventPool* /*pool*/, const EventDesc* /*desc*/, Event** event) {
    return guarded([&] { deref(event) = npu::create<npu::Event>(); });
}

Result zeEventDestroy(Event* event) { return npu::destroy<npu::Event>(event); }

Result zeEventHostSignal(Event* event) {
    return guarded([&] { as<npu::Event>(event).signal(); });
}

Result zeEventHostSynchronize(Event* event, std::uint64_t timeout_ns) {
    return guarded([&] { return as<npu::Event>(event).wait(timeout_ns); });
}

Result zeEventQueryStatus(Event* event) { return zeEventHostSynchronize(event, 0); }

Result zeEventHostReset(Event* event) {
    return guarded([&] { as<npu::Event>(event).reset(); });
}

}  // namespace opennpu::ze
