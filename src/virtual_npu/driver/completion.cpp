#include "virtual_npu/driver/completion.hpp"

#include "os/waiting.hpp"
#include "virtual_npu/driver/queue.hpp"

namespace opennpu::virtual_npu {

void Completion::signal(ze::Result result) {
    status_ = static_cast<std::uint32_t>(result);
    if (waiters_ > 0) {
        wake_sleepers(status_);
    }
}

ze::Result Completion::wait(std::uint64_t timeout_ns) {
    if (status() == ze::Result::NotReady && timeout_ns != 0) {
        ++waiters_;
        sleep_while_equal(status_, kNotReady, timeout_ns);
        --waiters_;
    }
    return status();
}

void Fence::finish(ze::Result result, std::string reason) {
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

Result zeFenceCreate(QueueHandle* queue, const FenceDesc* desc, FenceHandle** fence) {
    return guarded([&] {
        as<npu::VirtualQueue>(queue);
        const bool signalled = (deref(desc).flags & FenceDesc::kStartSignalled) != 0;
        deref(fence) = npu::create<npu::Fence>();
        as<npu::Fence>(*fence).signal(signalled ? Result::Success : Result::NotReady);
    });
}

Result zeFenceDestroy(FenceHandle* fence) { return npu::destroy<npu::Fence>(fence); }

Result zeFenceHostSynchronize(FenceHandle* fence, std::uint64_t timeout_ns) {
    return guarded([&] { return as<npu::Fence>(fence).wait_for_success(timeout_ns); });
}

Result zeFenceQueryStatus(FenceHandle* fence) { return zeFenceHostSynchronize(fence, 0); }

Result zeFenceReset(FenceHandle* fence) {
    return guarded([&] { as<npu::Fence>(fence).reset(); });
}

Result zeEventPoolCreate(ContextHandle* /*context*/, const EventPoolDesc* /*desc*/, std::uint32_t /*device_count*/,
                         DeviceHandle** /*devices*/, EventPoolHandle** pool) {
    return guarded([&] { deref(pool) = npu::create<npu::EventPool>(); });
}

Result zeEventPoolDestroy(EventPoolHandle* pool) { return npu::destroy<npu::EventPool>(pool); }

Result zeEventCreate(EventPoolHandle* /*pool*/, const EventDesc* /*desc*/, EventHandle** event) {
    return guarded([&] { deref(event) = npu::create<npu::VirtualEvent>(); });
}

Result zeEventDestroy(EventHandle* event) { return npu::destroy<npu::VirtualEvent>(event); }

Result zeEventHostSignal(EventHandle* event) {
    return guarded([&] { as<npu::VirtualEvent>(event).signal(); });
}

Result zeEventHostSynchronize(EventHandle* event, std::uint64_t timeout_ns) {
    return guarded([&] { return as<npu::VirtualEvent>(event).wait(timeout_ns); });
}

Result zeEventQueryStatus(EventHandle* event) { return zeEventHostSynchronize(event, 0); }

Result zeEventHostReset(EventHandle* event) {
    return guarded([&] { as<npu::VirtualEvent>(event).reset(); });
}

}  // namespace opennpu::ze
