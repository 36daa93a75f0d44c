#include "core/driver/context.hpp"

#include "core/base/page_buffer.hpp"
#include "core/base/text.hpp"
#include "core/driver/commands.hpp"

namespace opennpu {

Context::Context(std::shared_ptr<const Device> device)
    : device_(std::move(device)),
      handle_(nullptr, api().zeContextDestroy),
      can_import_(device_->extension(ze::kSystemMemoryExtension)) {
    const ze::ContextDesc desc;
    ze::Context* created = nullptr;
    check(api().zeContextCreate(device_->driver(), &desc, &created), "create a context");
    handle_.reset(created);
}

void Context::fail(ze::Result result, std::string_view action, const std::string& log) const {
    if (result == ze::Result::DeviceLost) {
        lost_ = true;
    }
    throw DriverError(result, action, log);
}

void* Context::allocate(std::size_t size, bool host_only_writes) {
    birthplace_.require_here();
    ze::HostMemoryDesc desc;
    desc.flags = host_only_writes ? ze::HostMemoryDesc::kWriteCombined : 0;
    size = round_up(std::max<std::size_t>(size, 1), kPageSize);
    void* memory = nullptr;
    const std::scoped_lock lock(memory_mutex_);
    if (const auto result = api().zeMemAllocHost(handle(), &desc, size, kPageSize, &memory);
        result != ze::Result::Success) {
        fail(result, "allocate " + human_size(size), device_->last_error());
    }
    const auto* start = static_cast<const std::uint8_t*>(memory);
    allocations_[start] = {size, ++last_serial_};
    // A caller has freed memory that was still imported. Ending that import would now free this allocation.
    std::erase_if(imports_, [&](const auto& entry) {
        return entry.first < start + size && entry.first + entry.second.size > start;
    });
    return memory;
}

void Context::free(void* memory) noexcept {
    if (birthplace_.is_inherited()) {
        return;
    }
    const std::scoped_lock lock(memory_mutex_);
    allocations_.erase(static_cast<const std::uint8_t*>(memory));
    ++free_count_;
    api().zeMemFree(handle(), memory);
}

std::shared_ptr<std::uint8_t> Context::allocate_shared(std::size_t size, bool host_only_writes) {
    return {static_cast<std::uint8_t*>(allocate(size, host_only_writes)),
            [self = shared_from_this()](void* memory) { self->free(memory); }};
}

std::uint64_t Context::allocation_holding(Bytes range) const {
    const std::shared_lock lock(memory_mutex_);
    const auto next = allocations_.upper_bound(range.data());
    if (next == allocations_.begin()) {
        return 0;
    }
    const auto& [start, allocation] = *std::prev(next);
    return range.data() + range.size() <= start + allocation.size ? allocation.serial : 0;
}

std::shared_ptr<void> Context::import(Bytes range, const std::shared_ptr<void>& owner) {
    if (!can_import_ || range.empty() || !is_page_aligned(range)) {
        return nullptr;
    }
    ze::SystemMemoryDesc system;
    system.memory = const_cast<std::uint8_t*>(range.data());
    system.size = range.size();
    ze::HostMemoryDesc desc;
    desc.next = &system;
    void* memory = nullptr;

    std::unique_lock lock(memory_mutex_);
    if (const auto found = imports_.find(range.data()); found != imports_.end()) {
        const Import& known = found->second;
        return known.owner == owner.get() && known.size >= range.size() ? known.token.lock() : nullptr;
    }
    if (api().zeMemAllocHost(handle(), &desc, range.size(), kPageSize, &memory) != ze::Result::Success) {
        return nullptr;
    }
    const std::uint64_t serial = ++last_serial_;
    Import& entry = imports_[range.data()] = {range.size(), owner.get(), {}, serial};
    lock.unlock();  // If making the token fails, its deleter runs at once and takes the lock.
    std::shared_ptr<void> token(memory, [self = shared_from_this(), owner, serial](void* start) {
        self->end_import(static_cast<const std::uint8_t*>(start), serial);
    });
    lock.lock();
    entry.token = token;
    return token;
}

void Context::end_import(const std::uint8_t* start, std::uint64_t serial) noexcept {
    if (birthplace_.is_inherited()) {
        return;
    }
    const std::scoped_lock lock(memory_mutex_);
    if (const auto found = imports_.find(start); found != imports_.end() && found->second.serial == serial) {
        imports_.erase(found);
        api().zeMemFree(handle(), const_cast<std::uint8_t*>(start));
    }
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
                if (self->birthplace_.is_inherited()) {
                    return;
                }
                const std::scoped_lock lock(self->settings_mutex_);
                if (--self->pruning_holds_ == 0) {
                    self->set_idle_pruning(true);
                }
            }};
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
