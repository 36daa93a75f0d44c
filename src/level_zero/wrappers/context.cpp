#include "level_zero/wrappers/context.hpp"

#include "level_zero/wrappers/commands.hpp"

namespace opennpu {

Context::Context(std::shared_ptr<const Device> device)
    : device_(std::move(device)), handle_(nullptr, api().zeContextDestroy) {
    const ze::ContextDesc desc;
    ze::ContextHandle* created = nullptr;
    check(api().zeContextCreate(device_->driver(), &desc, &created), "create a context");
    handle_.reset(created);
}

void Context::fail(ze::Result result, std::string_view action, const std::string& log) const {
    if (result == ze::Result::DeviceLost) {
        lost_ = true;
    }
    throw DriverError(result, action, log);
}

ze::MemoryUse Context::memory_use() const {
    ze::MemoryUse use;
    check(device_->graph().query_memory(handle(), ze::MemoryUse::kDeviceMemory, &use), "report its memory");
    return use;
}

ze::Result Context::set_idle_pruning(bool enabled) const {
    ze::ContextProperties properties;
    properties.options = enabled ? ze::ContextProperties::kPruneWhenIdle : 0;
    const ze::ContextTable* table = device_->context_table();
    return table != nullptr ? table->set_properties(handle(), &properties) : ze::Result::Success;
}

std::shared_ptr<void> Context::disable_idle_pruning() {
    {
        const std::scoped_lock lock(settings_mutex_);
        if (pruning_holds_ == 0) {
            check(set_idle_pruning(false), "stop pruning idle memory");
        }
        ++pruning_holds_;
    }
    return {this, [self = shared_from_this()](void* /*token*/) {
                if (!may_release(self->birthplace_)) {
                    return;
                }
                const std::scoped_lock lock(self->settings_mutex_);
                if (--self->pruning_holds_ == 0) {
                    self->set_idle_pruning(true);
                }
            }};
}

std::shared_ptr<Queue> Context::own_queue(const QueueSettings& settings) {
    constexpr std::size_t kMostOwnQueues = 60;  // A user may have 127, and one for background work counts twice.
    std::unique_lock lock(settings_mutex_);
    std::erase_if(own_queues_, [](const auto& each) { return each.expired(); });
    if (own_queues_.size() < kMostOwnQueues) {
        auto queue = std::make_shared<Queue>(shared_from_this(), settings);
        own_queues_.push_back(queue);
        return queue;
    }
    lock.unlock();
    return shared_queue(settings);
}

std::shared_ptr<Queue> Context::shared_queue(const QueueSettings& settings) {
    const std::scoped_lock lock(settings_mutex_);
    auto queue = queues_[settings].lock();
    if (!queue) {
        queues_[settings] = queue = std::make_shared<Queue>(shared_from_this(), settings);
    }
    return queue;
}

}  // namespace opennpu
