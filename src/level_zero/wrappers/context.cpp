#include "level_zero/wrappers/context.hpp"

#include "level_zero/wrappers/commands.hpp"

namespace opennpu {

Context::Context(std::shared_ptr<const Device> device) : device_(std::move(device)) {
    const ze::ContextDesc desc;
    handle_ = create("create a context", api().zeContextDestroy, api().zeContextCreate, device_->driver(), &desc);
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

std::shared_ptr<Queue> Context::queue(const QueueSettings& settings, bool shared) {
    // The kernel allows a user 127 queues, and one for background work counts twice.
    constexpr std::size_t kMostOwnQueues = 60;
    const std::scoped_lock lock(settings_mutex_);
    std::erase_if(own_queues_, [](const auto& each) { return each.expired(); });
    const bool is_own = !shared && own_queues_.size() < kMostOwnQueues;
    std::weak_ptr<Queue>& slot = is_own ? own_queues_.emplace_back() : shared_queues_[settings];
    auto found = slot.lock();
    if (!found) {
        slot = found = std::make_shared<Queue>(shared_from_this(), settings);
    }
    return found;
}

}  // namespace opennpu
