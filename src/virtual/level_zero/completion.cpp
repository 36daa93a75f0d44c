#include "virtual/level_zero/completion.hpp"

namespace opennpu::ze {

Result zeFenceCreate(Queue* queue, const FenceDesc* desc, Fence** fence) {
    return guarded([&] {
        deref(queue);
        const bool signalled = (deref(desc).flags & FenceDesc::kStartSignalled) != 0;
        deref(fence) = npu::create<npu::Fence>();
        as<npu::Fence>(*fence).signal(signalled ? Result::Success : Result::NotReady);
    });
}

Result zeFenceDestroy(Fence* fence) { return npu::destroy<npu::Fence>(fence); }

Result zeFenceHostSynchronize(Fence* fence, std::uint64_t timeout_ns) {
    return guarded([&] { return as<npu::Fence>(fence).wait(timeout_ns); });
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
